add_executable(project_operators_test operators_test.cc)
target_link_libraries(project_operators_test PRIVATE nnopbase foothill_ascendc tiling_api GTest::gmock_main ${CMAKE_DL_LIBS})
# The package must find this build's libraries loaded, and not load the installed copies beside them.
target_link_options(project_operators_test PRIVATE LINKER:--no-as-needed)
add_executable(binary_test binary_test.cc)
target_link_libraries(binary_test PRIVATE foothill_ascendc GTest::gmock)
target_link_options(binary_test PRIVATE LINKER:--no-as-needed)

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(work ${CMAKE_CURRENT_BINARY_DIR}/work)
add_test(NAME project_setup COMMAND bash ${here}/install.sh ${work} ${PROJECT_BINARY_DIR})
add_test(NAME project_operators COMMAND project_operators_test --gtest_brief=1)
add_test(NAME project_example COMMAND bash ${here}/example.sh ${work})
add_test(NAME project_mistakes COMMAND bash ${here}/mistakes.sh ${work})
add_test(NAME project_direct_launch COMMAND bash ${here}/direct_launch.sh ${work} $<TARGET_FILE:binary_test>)
set(users project_operators project_example project_mistakes project_direct_launch)
set_tests_properties(project_setup PROPERTIES FIXTURES_SETUP project)
set_tests_properties(${users} PROPERTIES FIXTURES_REQUIRED project)
set_tests_properties(project_setup ${users} PROPERTIES ENVIRONMENT
  "CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS};FOOTHILL_TEST_PACKAGE=${work}/vendors/customize/op_api/lib/libcust_opapi.so")

# Host code is often C++11. These also show clang-tidy the headers that only projects include.
set(example ${PROJECT_SOURCE_DIR}/examples/operator_project)
add_library(project_hosts OBJECT ${example}/op_host/soft_clip.cpp project/op_host/arithmetic.cpp project/op_host/gram.cpp
  project/op_host/probe.cpp)
target_compile_definitions(project_hosts PRIVATE FOOTHILL_OPERATOR_HOST)
set_target_properties(project_hosts PROPERTIES CXX_STANDARD 11)
add_library(project_kernels OBJECT ${example}/op_kernel/soft_clip.cpp ${example}/op_kernel/soft_clip_grad.cpp
  project/op_kernel/bev_scale2d.cpp binary/kernels.cpp)
target_compile_options(project_kernels PRIVATE -include ascendc/detail/operator_kernel.h)
target_compile_definitions(project_kernels PRIVATE DTYPE_X=half OFFSET=0
  "FOOTHILL_TILING_HEADER=\"${example}/op_host/soft_clip_tiling.h\"")
foreach(target project_hosts project_kernels)
  target_compile_options(${target} PRIVATE -O0)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/include/ascendc project/op_kernel)
endforeach()
