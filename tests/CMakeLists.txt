add_library(foothill_verify STATIC support/verify.cc)
target_link_libraries(foothill_verify PUBLIC foothill_cases GTest::gtest)

add_library(foothill_device_main STATIC support/device_main.cc)
target_link_libraries(foothill_device_main PUBLIC foothill_verify)

# Each folder is one program. Test bodies only describe cases, so optimising them would just cost compile time.
function(foothill_add_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cc)
  add_executable(${folder}_test ${sources})
  target_compile_options(${folder}_test PRIVATE -O0)
  target_link_libraries(${folder}_test PRIVATE ${ARGN})
  add_test(NAME ${folder} COMMAND ${folder}_test --gtest_brief=1)
endfunction()

foothill_add_tests(core foothill_device_main foothill_core)
foothill_add_tests(runtime foothill_device_main foothill_core)
foothill_add_tests(ops foothill_device_main foothill_core)
target_compile_definitions(ops_test PRIVATE FOOTHILL_OPERATOR_HEADERS="${PROJECT_SOURCE_DIR}/include/aclnnop")
foothill_add_tests(process foothill_verify foothill_core GTest::gmock_main)
if(CMAKE_CROSSCOMPILING)
  # qemu-user cannot start a thread in the child of a process that has several.
  set_tests_properties(process PROPERTIES ENVIRONMENT "GTEST_FILTER=-Fork.*WithoutADevice*")
endif()
# It replaces operator new, as the sanitizers do.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  foothill_add_tests(allocation foothill_verify GTest::gtest_main)
  set_tests_properties(allocation PROPERTIES FAIL_REGULAR_EXPRESSION "leaked at exit")
endif()

if(NOT CMAKE_CROSSCOMPILING AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  foothill_add_tests(limits foothill_verify foothill_ascendc GTest::gtest_main)
endif()

add_subdirectory(fuzz)

# Built by `make test-long` only.
add_executable(long_test EXCLUDE_FROM_ALL long/soak_test.cc)
target_link_libraries(long_test PRIVATE foothill_device_main foothill_core)

# Strict mode must have nothing to say about correct programs.
function(foothill_add_strict_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT FOOTHILL_CHECK=strict FAIL_REGULAR_EXPRESSION "strict mode")
endfunction()
foothill_add_strict_test(ops_strict ops_test --gtest_brief=1 --gtest_filter=*RandomViews*:*InPlace*:*Transformer*)

if(FOOTHILL_BUILD_EXAMPLES)
  add_test(NAME demo COMMAND foothill_demo --small)
  foothill_add_strict_test(demo_strict foothill_demo --small)
endif()

# Its clients are built with plain flags, for this machine.
if(NOT CMAKE_CROSSCOMPILING AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/check.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(install PROPERTIES ENVIRONMENT "CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER}")
endif()

add_subdirectory(cuda)

add_subdirectory(ascendc)
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(operator_projects)
endif()
