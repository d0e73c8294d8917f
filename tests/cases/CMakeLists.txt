# The operators' descriptions, which the tests, the fuzzer and the benchmarks share. The library is a shared
# one, because from a static one the linker would drop the files that only register themselves.
file(GLOB case_sources CONFIGURE_DEPENDS *.cc)
file(GLOB support_sources CONFIGURE_DEPENDS ../support/*.cc)
list(FILTER support_sources EXCLUDE REGEX "/(verify|device_main)\\.cc$")
add_library(foothill_cases SHARED ${case_sources} ${support_sources})
target_compile_options(foothill_cases PRIVATE -fno-semantic-interposition)
# References gain little from more, and tables of entries take long to optimise.
set_source_files_properties(${case_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
target_include_directories(foothill_cases PUBLIC ..)
target_link_libraries(foothill_cases PUBLIC opapi)
