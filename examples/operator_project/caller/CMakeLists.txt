cmake_minimum_required(VERSION 3.16)
project(soft_clip_caller LANGUAGES CXX)

set(PACKAGE "$ENV{ASCEND_OPP_PATH}/vendors/customize" CACHE PATH "Where the operator package is installed")

add_executable(soft_clip main.cpp)
target_include_directories(soft_clip PRIVATE "$ENV{ASCEND_HOME_PATH}/include" "${PACKAGE}/op_api/include")
target_link_directories(soft_clip PRIVATE "$ENV{ASCEND_HOME_PATH}/lib64" "${PACKAGE}/op_api/lib")
target_link_libraries(soft_clip PRIVATE cust_opapi nnopbase ascendcl)
