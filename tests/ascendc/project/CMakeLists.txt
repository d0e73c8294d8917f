# Gathers the habits of public kernels that a host compiler stumbles over.
cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
project(Habits LANGUAGES CXX ASC)

include(${ASCEND_CANN_PACKAGE_PATH}/tools/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
ascendc_library(kernels STATIC kernels.cpp own_tiling_macro.cpp)
ascendc_compile_definitions(kernels PRIVATE -DDTYPE_X=float HAVE_WORKSPACE HAVE_TILING)
ascendc_compile_options(kernels PRIVATE -Wall -Wextra -Werror --cce-auto-sync=off -mllvm -cce-aicore-hoist-movemask=false)
ascendc_include_directories(kernels PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})

ascendc_library(operator_kernel SHARED operator_kernel.cpp)
foothill_kernel_tiling(operator_kernel operator_tiling.h)

add_executable(habits host.cpp)
target_compile_options(habits PRIVATE -std=c++11 -Wall -Wextra -Werror)
target_link_libraries(habits PRIVATE host_intf_pub kernels operator_kernel)

add_executable(single_file single_file.asc)
target_compile_options(single_file PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=dav-2201>)

add_executable(auto_sync_on unordered.asc)
add_executable(auto_sync_off unordered.asc)
target_compile_options(auto_sync_off PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--cce-auto-sync=off>)

add_executable(two_sides two_sides.asc)
target_compile_options(two_sides PRIVATE -Wall -Wextra -Werror)
find_package(tikicpulib REQUIRED PATHS ${ASCEND_CANN_PACKAGE_PATH}/tools/tikicpulib/lib/cmake)
configure_file(two_sides.asc debug/two_sides.cpp COPYONLY)
add_executable(two_sides_debug ${CMAKE_CURRENT_BINARY_DIR}/debug/two_sides.cpp)
target_link_libraries(two_sides_debug PRIVATE tikicpulib::Ascend910B1)
