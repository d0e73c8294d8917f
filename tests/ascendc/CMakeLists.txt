file(GLOB sources CONFIGURE_DEPENDS *_test.cc)
list(FILTER sources EXCLUDE REGEX "/process_test.cc$")
add_executable(ascendc_test ${sources})
# Apart, so that the process that it forks has no threads.
add_executable(ascendc_process_test process_test.cc)
foreach(name ascendc ascendc_process)
  target_compile_options(${name}_test PRIVATE -O0 -fno-strict-aliasing -fstack-clash-protection)
  target_link_libraries(${name}_test PRIVATE foothill_ascendc tiling_api GTest::gmock_main)
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
endforeach()
target_link_libraries(ascendc_test PRIVATE foothill_rewriter)
target_link_libraries(ascendc_process_test PRIVATE foothill_cases)

add_test(NAME ascendc_refuses_cuda COMMAND ascendc_test --gtest_filter=Cores.SyncAllIsABarrier)
set_tests_properties(ascendc_refuses_cuda PROPERTIES ENVIRONMENT FOOTHILL_DEVICE=cuda
  PASS_REGULAR_EXPRESSION "an Ascend C kernel needs the CPU device")

if(NOT CMAKE_CROSSCOMPILING)
  add_test(NAME ascendc_installed COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR}
    -DWORK=${CMAKE_CURRENT_BINARY_DIR}/installed -DCOMPILER=${CMAKE_CXX_COMPILER} "-DFLAGS=${CMAKE_CXX_FLAGS}"
    -DGENERATOR=${CMAKE_GENERATOR} -P ${CMAKE_CURRENT_SOURCE_DIR}/installed.cmake)
endif()
