# ASC is the host's C++ compiler behind foothill-ascendc.

if(CMAKE_CXX_COMPILER)
  set(foothill_compiler "${CMAKE_CXX_COMPILER}")
else()
  set(foothill_compiler "$ENV{CXX}")
endif()
find_program(CMAKE_ASC_COMPILER NAMES ${foothill_compiler} c++ g++ clang++ REQUIRED)
include(CMakeFindBinUtils)
set(CMAKE_ASC_COMPILER_ENV_VAR CXX)
file(WRITE "${CMAKE_PLATFORM_INFO_DIR}/CMakeASCCompiler.cmake"
  "set(CMAKE_ASC_COMPILER \"${CMAKE_ASC_COMPILER}\")\n"
  "set(CMAKE_ASC_COMPILER_ENV_VAR CXX)\n"
  "set(CMAKE_ASC_COMPILER_LOADED 1)\n"
  "set(CMAKE_ASC_SOURCE_FILE_EXTENSIONS asc)\n"
  "set(CMAKE_ASC_LINKER_PREFERENCE 40)\n"
  "set(CMAKE_ASC_LINKER_PREFERENCE_PROPAGATES 1)\n")
