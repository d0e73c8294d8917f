# Parts of these libraries are compiled into a wheel's own, so it carries their licences.

foreach(package libhwy-dev libboost-context-dev libblis-serial-dev)
  file(REAL_PATH /usr/share/doc/${package}/copyright licence)
  install(FILES ${licence} DESTINATION share/doc/${package} OPTIONAL)
endforeach()

# The distribution "torch_npu", for programs that ask for its version. A wheel may have only one .dist-info.
install(FILES python/packaging/PKG-INFO DESTINATION ${SKBUILD_PLATLIB_DIR}/foothill/site/torch_npu.egg-info)
install(FILES python/packaging/foothill.pth python/packaging/torch_npu.py DESTINATION ${SKBUILD_PLATLIB_DIR})
