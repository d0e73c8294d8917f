# Installs the headers and the CMake entry points. Clients expect them at several paths; all but one of each
# are forwarding files, since a wheel cannot hold links.

set(forwarders ${CMAKE_CURRENT_BINARY_DIR}/forwarders)

# Both paths are relative to the install prefix.
function(foothill_install_forwarder path target)
  cmake_path(GET path PARENT_PATH directory)
  cmake_path(RELATIVE_PATH target BASE_DIRECTORY ${directory} OUTPUT_VARIABLE relative)
  if(path MATCHES "\\.h$")
    set(content "#include \"${relative}\"\n")
  else()
    set(content "include(\"\${CMAKE_CURRENT_LIST_DIR}/${relative}\")\n")
  endif()
  file(CONFIGURE OUTPUT ${forwarders}/${path} CONTENT "${content}" @ONLY)
  install(FILES ${forwarders}/${path} DESTINATION ${directory})
endfunction()

install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ascendc DESTINATION include)
foreach(header kernel_operator.h tikicpulib.h kernel_tiling/kernel_tiling.h graph/tensor.h tiling/tiling_api.h
    tiling/platform/platform_ascendc.h register/tilingdata_base.h register/op_def_registry.h graph/types.h securec.h)
  foothill_install_forwarder(include/${header} include/ascendc/${header})
endforeach()
foreach(header kernel_common.h kernel_log.h kernel_operator_intf.h kernel_tensor.h kernel_tensor_impl.h
    kernel_tpipe.h kernel_type.h kernel_utils.h kernel_operator_list_tensor_intf.h)
  foothill_install_forwarder(include/${header} include/ascendc/kernel_operator.h)
endforeach()
foreach(header lib/matmul_intf.h lib/matmul/matmul.h lib/matrix/matmul/matmul.h)
  foothill_install_forwarder(include/${header} include/ascendc/lib/matmul_intf.h)
endforeach()
foreach(header register/op_def.h register/op_impl_registry.h register/device_op_impl_registry.h
    exe_graph/runtime/infer_datatype_context.h exe_graph/runtime/infer_shape_context.h exe_graph/runtime/runtime_attrs.h
    exe_graph/runtime/shape.h exe_graph/runtime/tiling_context.h exe_graph/runtime/tiling_parse_context.h)
  foothill_install_forwarder(include/${header} include/ascendc/register/op_def_registry.h)
endforeach()
foreach(header graph/ge_error_codes.h graph/utils/type_utils.h)
  foothill_install_forwarder(include/${header} include/ascendc/graph/types.h)
endforeach()
foothill_install_forwarder(include/platform/platform_info.h include/ascendc/tiling/platform/platform_ascendc.h)
foothill_install_forwarder(include/platform/platform_ascendc.h include/ascendc/tiling/platform/platform_ascendc.h)
foreach(part compiler tools)
  foothill_install_forwarder(${part}/tikcpp/ascendc_kernel_cmake/ascendc.cmake share/foothill/ascendc/ascendc.cmake)
endforeach()

install(DIRECTORY ${CMAKE_CURRENT_LIST_DIR}/package/ DESTINATION share/foothill/ascendc)
foreach(directory tools/tikicpulib/lib/cmake share/cmake/tikicpulib)
  foothill_install_forwarder(${directory}/tikicpulib-config.cmake share/foothill/ascendc/tikicpulib.cmake)
endforeach()
foreach(directory compiler/tikcpp/ascendc_kernel_cmake share/cmake/ASC)
  foothill_install_forwarder(${directory}/ASCConfig.cmake share/foothill/ascendc/asc_language.cmake)
endforeach()
