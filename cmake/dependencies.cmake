function(foothill_missing what package)
  message(FATAL_ERROR "${what} was not found. On Debian or Ubuntu, install ${package}, or run tools/install-packages.")
endfunction()

find_package(Threads REQUIRED)

# Highway accepts only requests for its own major version, so the lower bound is checked here.
find_package(hwy CONFIG QUIET)
if(NOT hwy_FOUND OR hwy_VERSION VERSION_LESS 1.0.3)
  foothill_missing("Google Highway 1.0.3 or later" libhwy-dev)
endif()

# Linked in, so that no other copy in a process can clash with it. The linker finds the archive.
find_path(BOOST_CONTEXT_INCLUDE_DIR boost/context/fiber.hpp)
if(NOT BOOST_CONTEXT_INCLUDE_DIR)
  foothill_missing("Boost.Context" libboost-context-dev)
endif()
add_library(foothill_boost INTERFACE)
target_include_directories(foothill_boost SYSTEM INTERFACE ${BOOST_CONTEXT_INCLUDE_DIR})
add_library(foothill_boost_context INTERFACE)
target_link_libraries(foothill_boost_context INTERFACE foothill_boost -l:libboost_context.a)

if(BUILD_TESTING AND NOT TARGET GTest::gmock)
  foothill_missing("GoogleTest" "libgtest-dev and libgmock-dev")
endif()

if(FOOTHILL_BUILD_BENCHMARKS)
  find_package(benchmark CONFIG QUIET)
  if(NOT benchmark_FOUND)
    foothill_missing("Google Benchmark" libbenchmark-dev)
  endif()
endif()
