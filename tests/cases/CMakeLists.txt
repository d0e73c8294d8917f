# The operators' descriptions, which the tests and the benchmarks share.
file(GLOB case_sources CONFIGURE_DEPENDS *.cc)
add_library(foothill_cases STATIC ${case_sources}
  ../support/buffer.cc ../support/case.cc ../support/element.cc ../support/tensor.cc)
set_target_properties(foothill_cases PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(foothill_cases PUBLIC ..)
target_link_libraries(foothill_cases PUBLIC opapi)
