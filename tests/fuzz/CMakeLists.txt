# libFuzzer targets. The fuzz preset builds them, with the library instrumented.
function(foothill_add_fuzzer name)
  add_executable(fuzz_${name} ${name}.cc)
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  if(NOT CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
    # Still configured, so that clang-tidy knows how to read it.
    set_target_properties(fuzz_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

foothill_add_fuzzer(calls foothill_cases)
foothill_add_fuzzer(rewriter foothill_rewriter)
