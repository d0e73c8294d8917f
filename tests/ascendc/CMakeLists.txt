file(GLOB sources CONFIGURE_DEPENDS *_test.cc)
add_executable(ascendc_test ${sources})
target_compile_options(ascendc_test PRIVATE -O0 -fno-strict-aliasing -fstack-clash-protection)
target_link_libraries(ascendc_test PRIVATE foothill_ascendc tiling_api foothill_rewriter foothill_cases GTest::gmock_main)
add_test(NAME ascendc COMMAND ascendc_test --gtest_brief=1)

add_test(NAME ascendc_refuses_cuda COMMAND ascendc_test --gtest_filter=Cores.SyncAllIsABarrier)
set_tests_properties(ascendc_refuses_cuda PROPERTIES ENVIRONMENT FOOTHILL_DEVICE=cuda
  PASS_REGULAR_EXPRESSION "an Ascend C kernel needs the CPU device")

if(NOT CMAKE_CROSSCOMPILING)
  add_test(NAME ascendc_installed COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR}
    -DWORK=${CMAKE_CURRENT_BINARY_DIR}/installed -DCOMPILER=${CMAKE_CXX_COMPILER} "-DFLAGS=${CMAKE_CXX_FLAGS}"
    -DGENERATOR=${CMAKE_GENERATOR} -P ${CMAKE_CURRENT_SOURCE_DIR}/installed.cmake)
endif()
