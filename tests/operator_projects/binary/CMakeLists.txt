cmake_minimum_required(VERSION 3.16)
project(binary CXX)
include($ENV{ASCEND_HOME_PATH}/compiler/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
ascendc_fatbin_library(kernels kernels.cpp)
