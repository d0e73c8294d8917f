# Settings that all of Foothill's own targets share.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib64)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# Kernels are vectorised by hand, so -O3 would only cost compile time.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# Only an explicit MulAdd may fuse: random slopes must have the same bits on every instruction set.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-psabi -ffp-contract=off)
# GCC sees an overread in moving a Boost small_vector, on a path that cannot be taken.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overread>)
if(FOOTHILL_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()

# Highway, narrowed to the targets that core/instruction_set.h names: each one compiles every kernel again.
# Only its assertions need its library, so an optimised build does not load it.
add_library(foothill_highway INTERFACE)
target_link_libraries(foothill_highway INTERFACE -Wl,--as-needed hwy::hwy)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_definitions(foothill_highway INTERFACE
    "HWY_DISABLED_TARGETS=(~($<$<BOOL:${FOOTHILL_AVX512}>:HWY_AVX3|>HWY_AVX2|HWY_EMU128|HWY_SCALAR))")
else()
  # NEON even where -march has SVE, whose vectors have no fixed size.
  target_compile_definitions(foothill_highway INTERFACE HWY_COMPILE_ONLY_STATIC
    "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
endif()

# foothill_add_library(name EXPORTS patterns... SOURCES files...)
# An installed shared library that exports only the symbols that match.
function(foothill_add_library name)
  cmake_parse_arguments(arg "" "" "EXPORTS;SOURCES" ${ARGN})
  add_library(${name} SHARED ${arg_SOURCES})
  add_library(Foothill::${name} ALIAS ${name})
  target_include_directories(${name}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
  target_compile_options(${name} PRIVATE -fno-semantic-interposition -fvisibility-inlines-hidden -fno-plt)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${name}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${arg_EXPORTS}; local: *; };\n")
  # Never unloaded: threads and exit handlers may still be running its code.
  target_link_options(${name} PRIVATE LINKER:--version-script=${script} LINKER:-z,nodelete)
  # An RPATH ranks above LD_LIBRARY_PATH, where another install's libraries may be; a RUNPATH would not.
  target_link_options(${name} PRIVATE LINKER:--disable-new-dtags)
  set_target_properties(${name} PROPERTIES INSTALL_RPATH "$ORIGIN" LINK_DEPENDS ${script})
  install(TARGETS ${name} EXPORT Foothill LIBRARY DESTINATION lib64)
endfunction()
