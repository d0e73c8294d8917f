# Parts of these libraries are compiled into a wheel's own, so it carries their licences.

foreach(package libhwy-dev libboost-context-dev libblis-serial-dev)
  file(REAL_PATH /usr/share/doc/${package}/copyright licence)
  install(FILES ${licence} DESTINATION share/doc/${package} OPTIONAL)
endforeach()

# The distribution "torch_npu", for programs that ask for its version. A wheel may have only one .dist-info.
install(FILES python/packaging/PKG-INFO DESTINATION ${SKBUILD_PLATLIB_DIR}/foothill/site/torch_npu.egg-info)
install(FILES python/packaging/foothill.pth python/packaging/torch_npu.py DESTINATION ${SKBUILD_PLATLIB_DIR})

# What C++ extensions link and include from torch_npu. Many link nothing else, so the library brings ACL and PyTorch.
set(torch_npu ${SKBUILD_PLATLIB_DIR}/foothill/site/torch_npu)
add_library(torch_npu SHARED src/api/torch_npu_anchor.c)
target_link_libraries(torch_npu PRIVATE ascendcl)
# A wheel is built without PyTorch. Empty libraries lend the names, and the real ones are loaded by the time it runs.
foreach(name c10 torch_cpu torch_python)
  add_library(${name}_name SHARED src/api/link_only.c)
  set_target_properties(${name}_name PROPERTIES OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY pytorch_names)
  target_link_libraries(torch_npu PRIVATE ${name}_name)
endforeach()
target_link_options(torch_npu PRIVATE LINKER:--no-as-needed LINKER:--disable-new-dtags)
set_target_properties(torch_npu PROPERTIES INSTALL_RPATH "$ORIGIN/../../../native/lib64")
install(TARGETS torch_npu LIBRARY DESTINATION ${torch_npu}/lib)
install(DIRECTORY include/acl include/aclnn DESTINATION ${torch_npu}/include/third_party/acl/inc)
