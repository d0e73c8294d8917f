# libfoothill_cuda.so, the CUDA device. Nothing links it: the runtime loads it when FOOTHILL_DEVICE=cuda.

set(FOOTHILL_CUDA AUTO CACHE STRING "Build the CUDA device: ON, OFF, or AUTO for where nvcc is found")
set(FOOTHILL_CUDA_ARCHITECTURES "80;90" CACHE STRING "GPUs to compile for; later ones run the first one's PTX")

file(GLOB foothill_cuda_host_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/cuda/*.cc)
file(GLOB_RECURSE foothill_cuda_kernel_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.cu)

# The real library and the tests' host build of it.
function(foothill_add_cuda_module name)
  add_library(${name} MODULE ${foothill_cuda_host_sources} ${ARGN})
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${name}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "{ global: FoothillOpenAccelerator; local: *; };\n")
  target_link_options(${name} PRIVATE LINKER:--version-script=${script} LINKER:-z,nodelete)
  target_link_libraries(${name} PRIVATE foothill_core)
endfunction()

if(FOOTHILL_CUDA STREQUAL "AUTO")
  if(SKBUILD OR CMAKE_CROSSCOMPILING OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    return()
  endif()
  find_package(CUDAToolkit 12 QUIET)
  if(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
    message(STATUS "No nvcc 12 or later was found, so the CUDA device is left out")
    return()
  endif()
elseif(FOOTHILL_CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
else()
  return()
endif()

# One PTX serves every architecture, which halves the compile time.
list(GET FOOTHILL_CUDA_ARCHITECTURES 0 oldest)
list(TRANSFORM FOOTHILL_CUDA_ARCHITECTURES PREPEND sm_ OUTPUT_VARIABLE machine_codes)
list(JOIN machine_codes , machine_codes)
# Only an explicit fmaf may fuse, as on the CPU.
set(nvcc_flags -std=c++20 -O2 -arch=compute_${oldest} -code=${machine_codes},compute_${oldest} --fmad=false
  --expt-relaxed-constexpr -Xptxas=-v -Xcompiler=-fPIC -ccbin=${CMAKE_CXX_COMPILER}
  -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/include)
if(NOT BOOST_CONTEXT_INCLUDE_DIR IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
  list(APPEND nvcc_flags -isystem ${BOOST_CONTEXT_INCLUDE_DIR})
endif()
if(FOOTHILL_WARNINGS_AS_ERRORS)
  list(APPEND nvcc_flags --Werror=all-warnings)
endif()

# nvcc is called directly: CMake knows its C++20 flag only from 3.25.2, and the tests read ptxas's report.
set(foothill_cuda_object_dir ${PROJECT_BINARY_DIR}/cuda)
file(MAKE_DIRECTORY ${foothill_cuda_object_dir})
set(keep_report [["$@" 2>"$0"; status=$?; grep -v -e "^ptxas info" -e "bytes stack frame" "$0" >&2; exit $status]])
foreach(source IN LISTS foothill_cuda_kernel_sources)
  file(RELATIVE_PATH relative ${PROJECT_SOURCE_DIR} ${source})
  string(MAKE_C_IDENTIFIER ${relative} stem)
  set(stem ${foothill_cuda_object_dir}/${stem})
  add_custom_command(OUTPUT ${stem}.o BYPRODUCTS ${stem}.ptxas
    COMMAND sh -c "${keep_report}" ${stem}.ptxas
      ${CUDAToolkit_NVCC_EXECUTABLE} ${nvcc_flags} -MD -MF ${stem}.d -c ${source} -o ${stem}.o
    DEPENDS ${source} DEPFILE ${stem}.d COMMENT "Building CUDA object ${relative}" VERBATIM)
  list(APPEND foothill_cuda_objects ${stem}.o)
  list(APPEND foothill_cuda_reports ${stem}.ptxas)
endforeach()

foothill_add_cuda_module(foothill_cuda ${foothill_cuda_objects})
# Static, so that the machine that runs it needs only the driver.
target_link_libraries(foothill_cuda PRIVATE CUDA::cudart_static)
set_target_properties(foothill_cuda PROPERTIES INSTALL_RPATH "$ORIGIN")
install(TARGETS foothill_cuda LIBRARY DESTINATION lib64)
