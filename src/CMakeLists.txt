# Sources are found by pattern, so that a new operator touches no list.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS core/*.cc runtime/*.cc plan/*.cc)
file(GLOB ascendcl_sources CONFIGURE_DEPENDS api/ascendcl/*.cc)
file(GLOB nnopbase_sources CONFIGURE_DEPENDS api/nnopbase/*.cc)
file(GLOB_RECURSE operator_sources CONFIGURE_DEPENDS ops/*.cc)

# The state and code that the public libraries share. It is private: its C++ names change freely.
foothill_add_library(foothill_core SOURCES ${core_sources}
  EXPORTS "_ZN8foothill*" "_ZNK8foothill*" "_ZT[ISV]N8foothill*")
target_include_directories(foothill_core PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(foothill_core PUBLIC $<BUILD_INTERFACE:foothill_highway> $<BUILD_INTERFACE:foothill_boost>
  PRIVATE foothill_blis Threads::Threads)
# Plain loops that are left to the compiler to vectorise.
set_source_files_properties(core/convert.cc core/slot_sums.cc ops/convolution/resize.cc
  ops/attention/engine/bias.cc ops/attention/engine/forward.cc ops/rotary/table_gradients.cc
  ops/convolution/convolve.cc ops/matrix/triangular_solve.cc PROPERTIES
  COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3>;-fno-trapping-math")

foothill_add_library(ascendcl SOURCES ${ascendcl_sources} EXPORTS "acl*" "foothill*")
target_compile_definitions(ascendcl PRIVATE FOOTHILL_VERSION="${PROJECT_VERSION}")
target_link_libraries(ascendcl PRIVATE foothill_core ${CMAKE_DL_LIBS})

foothill_add_library(nnopbase SOURCES ${nnopbase_sources} EXPORTS "acl*" "Acl*")
foothill_add_library(opapi SOURCES ${operator_sources} EXPORTS "aclnn*")
# Kernels interleave independent chains of instructions on purpose, and these two passes of GCC's would undo that.
set(kernel_flags "$<$<CXX_COMPILER_ID:GNU>:-fno-tree-ter;-fno-tree-reassoc>")
target_compile_options(opapi PRIVATE "${kernel_flags}")
file(GLOB product_sources core/gemm/*.cc)
set_source_files_properties(${product_sources} PROPERTIES COMPILE_OPTIONS "${kernel_flags}")
# A formula is written for one vector, so there it is left to GCC to interleave two.
file(GLOB formula_sources ops/elementwise/*.cc)
set_source_files_properties(${formula_sources} PROPERTIES
  COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU>:-fschedule-insns;-fsched-pressure>")
# Optimising a kernel that is full of UBSan's checks takes clang minutes.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_FLAGS MATCHES "-fsanitize=[a-z,]*undefined")
  target_compile_options(opapi PRIVATE -O0)
endif()
target_link_libraries(nnopbase PUBLIC ascendcl PRIVATE foothill_core)
target_link_libraries(opapi PUBLIC nnopbase PRIVATE foothill_core)
# Clients dlopen libopapi.so and look up the other libraries' calls through its handle.
target_link_options(nnopbase PRIVATE LINKER:--no-as-needed)
target_link_options(opapi PRIVATE LINKER:--no-as-needed)

# Clients link these by name, but call nothing in them.
foreach(name acl_op_compiler runtime ascend_hal)
  add_library(foothill_${name} SHARED api/link_only.c)
  set_target_properties(foothill_${name} PROPERTIES OUTPUT_NAME ${name})
  install(TARGETS foothill_${name} LIBRARY DESTINATION lib64)
endforeach()

add_subdirectory(ascendc)
