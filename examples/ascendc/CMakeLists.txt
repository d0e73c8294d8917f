# A multi-core BatchNorm kernel with its tiling and its host, laid out as Ascend C projects usually are.
cmake_minimum_required(VERSION 3.16)
project(BatchNormExample CXX)

set(RUN_MODE cpu CACHE STRING "cpu for ICPU_RUN_KF; npu or sim for launches on a stream")
set(SOC_VERSION Ascend910B1 CACHE STRING "The chip")
set(ASCEND_CANN_PACKAGE_PATH "$ENV{ASCEND_HOME_PATH}" CACHE PATH "Where Foothill is installed")

if(RUN_MODE STREQUAL cpu)
  find_package(tikicpulib REQUIRED PATHS ${ASCEND_CANN_PACKAGE_PATH}/tools/tikicpulib/lib/cmake)
  add_library(kernels SHARED batch_norm_kernel.cpp)
  target_link_libraries(kernels PUBLIC tikicpulib::${SOC_VERSION})
else()
  include(${ASCEND_CANN_PACKAGE_PATH}/compiler/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
  ascendc_library(kernels SHARED batch_norm_kernel.cpp)
endif()

add_executable(batch_norm main.cpp batch_norm_tiling.cpp)
target_compile_options(batch_norm PRIVATE -std=c++17 -Wall -Werror)
target_compile_definitions(batch_norm PRIVATE _GLIBCXX_USE_CXX11_ABI=0)
target_link_libraries(batch_norm PRIVATE kernels ascendcl tiling_api register platform graph_base ascendalog)
