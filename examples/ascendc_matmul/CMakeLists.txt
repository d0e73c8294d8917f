# A matrix product on the cube unit, fused with an activation on the vector cores.
cmake_minimum_required(VERSION 3.16)
project(LinearSiluExample CXX)

set(RUN_MODE cpu CACHE STRING "cpu for ICPU_RUN_KF; npu or sim for launches on a stream")
set(SOC_VERSION Ascend910B1 CACHE STRING "The chip")
set(ASCEND_CANN_PACKAGE_PATH "$ENV{ASCEND_HOME_PATH}" CACHE PATH "Where Foothill is installed")

if(RUN_MODE STREQUAL cpu)
  find_package(tikicpulib REQUIRED PATHS ${ASCEND_CANN_PACKAGE_PATH}/tools/tikicpulib/lib/cmake)
  add_library(kernels SHARED linear_silu.cpp)
  target_link_libraries(kernels PUBLIC tikicpulib::${SOC_VERSION})
else()
  include(${ASCEND_CANN_PACKAGE_PATH}/compiler/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
  ascendc_library(kernels SHARED linear_silu.cpp)
endif()

add_executable(linear_silu main.cpp)
target_compile_options(linear_silu PRIVATE -std=c++17 -Wall -Werror)
target_compile_definitions(linear_silu PRIVATE _GLIBCXX_USE_CXX11_ABI=0)
target_link_libraries(linear_silu PRIVATE kernels ascendcl tiling_api platform)
