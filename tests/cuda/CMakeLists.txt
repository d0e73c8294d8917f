# The CUDA device's tests. They run on the host harness, and in tools/gpu-check on a GPU.

set(on_cuda FOOTHILL_DEVICE=cuda)
file(STRINGS shared_cases.txt shared_cases REGEX "^[^#]")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS shared_cases.txt)

add_executable(cuda_test kernels_test.cc runtime_test.cc)
target_link_libraries(cuda_test PRIVATE foothill_device_main foothill_core)
add_executable(cuda_process_test process_test.cc)
target_link_libraries(cuda_process_test PRIVATE foothill_verify GTest::gtest_main)
foreach(program cuda_test cuda_process_test)
  target_compile_options(${program} PRIVATE -O0)
endforeach()

# ThreadSanitizer cannot follow the harness's fibers.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  # The harness is sanitized in every build, where the compiler has the run-time libraries.
  set(sanitize -fsanitize=address,undefined -fno-sanitize=enum,vptr -fno-sanitize-recover=all)
  include(CheckLinkerFlag)
  check_linker_flag(CXX "${sanitize}" FOOTHILL_HAS_SANITIZERS)
  if(NOT FOOTHILL_HAS_SANITIZERS OR CMAKE_CROSSCOMPILING)
    message(STATUS "AddressSanitizer cannot be used here, so the CUDA host harness runs without it")
    set(sanitize "")
  endif()

  # The CUDA library's own sources, compiled as C++ against the headers in host/.
  file(GLOB harness_sources CONFIGURE_DEPENDS host/*.cc)
  foothill_add_cuda_module(foothill_cuda_on_host ${foothill_cuda_kernel_sources} ${harness_sources})
  set_source_files_properties(${foothill_cuda_kernel_sources} PROPERTIES LANGUAGE CXX)
  target_include_directories(foothill_cuda_on_host PRIVATE host)
  target_compile_options(foothill_cuda_on_host PRIVATE ${sanitize} -O1 -fno-strict-aliasing -Wno-unknown-pragmas)
  target_link_options(foothill_cuda_on_host PRIVATE ${sanitize})
  target_link_libraries(foothill_cuda_on_host PRIVATE foothill_boost_context)
  set(on_host ${on_cuda} FOOTHILL_CUDA_LIBRARY=$<TARGET_FILE:foothill_cuda_on_host>)

  add_executable(cuda_harness_test harness_test.cc ${harness_sources})
  target_include_directories(cuda_harness_test PRIVATE host ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(cuda_harness_test PRIVATE foothill_boost_context GTest::gtest_main)

  target_compile_options(cuda_harness_test PRIVATE ${sanitize} -O0)
  target_link_options(cuda_harness_test PRIVATE ${sanitize})
  add_test(NAME cuda_host_harness COMMAND cuda_harness_test --gtest_brief=1)

  # Only a program that starts with AddressSanitizer can load the harness, so each is linked a second time.
  function(foothill_add_host_test name program filter)
    add_executable(${name} $<TARGET_OBJECTS:${program}>)
    get_target_property(libraries ${program} LINK_LIBRARIES)
    target_link_libraries(${name} PRIVATE ${libraries})
    target_link_options(${name} PRIVATE ${sanitize})
    add_dependencies(${name} ${program} foothill_cuda_on_host)
    add_test(NAME ${name} COMMAND ${name} --gtest_brief=1 --gtest_filter=${filter})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${on_host}")
  endfunction()
  foothill_add_host_test(cuda_host_operators ops_test ${shared_cases})
  foothill_add_host_test(cuda_host_device cuda_test *)
  foothill_add_host_test(cuda_host_process cuda_process_test Pretend*)
endif()

if(TARGET foothill_cuda)
  add_test(NAME cuda_loading COMMAND cuda_process_test --gtest_brief=1 --gtest_filter=Real*)
  add_test(NAME cuda_resources COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_resources.sh ${foothill_cuda_reports})
  add_test(NAME cuda_disassembly
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_disassembly.sh $<TARGET_FILE:foothill_cuda> ${CUDAToolkit_BIN_DIR})
  set_tests_properties(cuda_disassembly PROPERTIES SKIP_RETURN_CODE 77)
  set_tests_properties(cuda_loading PROPERTIES ENVIRONMENT ${on_cuda})
endif()
