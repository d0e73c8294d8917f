# find_package(VENDOR) gives VENDOR::static, the operators of one project. It needs set_env.sh to have been sourced.
get_filename_component(foothill_vendor "${CMAKE_CURRENT_LIST_DIR}" NAME)
get_filename_component(foothill_package "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET ${foothill_vendor}::static)
  add_library(${foothill_vendor}::static STATIC IMPORTED)
  set_target_properties(${foothill_vendor}::static PROPERTIES
    IMPORTED_LOCATION "${foothill_package}/lib/lib${foothill_vendor}.a"
    INTERFACE_INCLUDE_DIRECTORIES "${foothill_package}/include;$ENV{ASCEND_HOME_PATH}/include"
    INTERFACE_LINK_DIRECTORIES "$ENV{ASCEND_HOME_PATH}/lib64"
    INTERFACE_LINK_LIBRARIES "foothill_ascendc;tiling_api;opapi;nnopbase;ascendcl;stdc++")
endif()
