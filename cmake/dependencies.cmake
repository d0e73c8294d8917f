function(foothill_missing what package)
  message(FATAL_ERROR "${what} was not found. On Debian or Ubuntu, install ${package}, or run tools/install-packages.")
endfunction()

find_package(Threads REQUIRED)

# Highway accepts only requests for its own major version, so the lower bound is checked here.
find_package(hwy CONFIG QUIET)
if(NOT hwy_FOUND OR hwy_VERSION VERSION_LESS 1.0.3)
  foothill_missing("Google Highway 1.0.3 or later" libhwy-dev)
endif()

find_package(TBB 2021 CONFIG QUIET)
if(NOT TBB_FOUND)
  foothill_missing("oneTBB 2021 or later" libtbb-dev)
endif()

if(BUILD_TESTING AND NOT TARGET GTest::gmock)
  foothill_missing("GoogleTest" "libgtest-dev and libgmock-dev")
endif()

if(FOOTHILL_BUILD_BENCHMARKS)
  find_package(benchmark CONFIG QUIET)
  if(NOT benchmark_FOUND)
    foothill_missing("Google Benchmark" libbenchmark-dev)
  endif()
endif()
