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

# Only its micro-kernels are used, and they too are linked in. Version 0.9 gave them their present arguments.
find_path(BLIS_INCLUDE_DIR blis.h PATH_SUFFIXES blis-serial blis)
find_library(BLIS_ARCHIVE libblis.a PATH_SUFFIXES blis-serial)
if(NOT BLIS_INCLUDE_DIR OR NOT BLIS_ARCHIVE)
  foothill_missing("BLIS 0.9 or later, as a static library," libblis-serial-dev)
endif()
add_library(foothill_blis INTERFACE)
target_include_directories(foothill_blis SYSTEM INTERFACE ${BLIS_INCLUDE_DIR})
target_link_libraries(foothill_blis INTERFACE ${BLIS_ARCHIVE})

if(BUILD_TESTING AND NOT TARGET GTest::gmock)
  foothill_missing("GoogleTest" "libgtest-dev and libgmock-dev")
endif()

if(FOOTHILL_BUILD_BENCHMARKS)
  find_package(benchmark CONFIG QUIET)
  if(NOT benchmark_FOUND)
    foothill_missing("Google Benchmark" libbenchmark-dev)
  endif()
endif()
