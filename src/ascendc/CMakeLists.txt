file(GLOB engine_sources CONFIGURE_DEPENDS calls/*.cc cube/*.cc kernels/*.cc machine/*.cc operators/*.cc watch/*.cc
  stable_abi.cc)
foothill_add_library(foothill_ascendc SOURCES ${engine_sources} EXPORTS "_ZN8foothill7ascendc*" "_ZN7AscendC*")
# Kernels reinterpret UB freely, and the library sees the same bytes under several types within one call.
target_compile_options(foothill_ascendc PRIVATE -fvisibility=hidden -fno-strict-aliasing)
target_link_libraries(foothill_ascendc PUBLIC ascendcl PRIVATE foothill_core foothill_boost_context ${CMAKE_DL_LIBS})
# Without it, a short loop's speed changes by a third with the code that happens to come before it.
set_source_files_properties(kernels/float_math.cc PROPERTIES COMPILE_OPTIONS -falign-loops=64)
set_source_files_properties(kernels/plain_loops.cc PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

foothill_add_library(tiling_api SOURCES host/cube_tiling.cc host/tiling_api.cc EXPORTS "_ZN7AscendC*" "_ZN8foothill7ascendc*")
target_link_libraries(tiling_api PRIVATE foothill_core)

# Projects link these by name; what they use from them is inline in the headers.
foreach(name register platform graph_base ascendalog exe_graph c_sec runtime_camodel pem_davinci)
  add_library(foothill_${name} SHARED ../api/link_only.c)
  set_target_properties(foothill_${name} PROPERTIES OUTPUT_NAME ${name})
  install(TARGETS foothill_${name} LIBRARY DESTINATION lib64)
endforeach()

add_subdirectory(compiler)
add_subdirectory(opbuild)
include(${PROJECT_SOURCE_DIR}/cmake/ascendc/install.cmake)
