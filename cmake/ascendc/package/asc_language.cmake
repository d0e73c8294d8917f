# find_package(ASC): teaches CMake the language ASC, whose .asc files hold host code and kernels together,
# and the npu_op_ functions.

set(FOOTHILL_ASC_DIR "${CMAKE_CURRENT_LIST_DIR}")
list(APPEND CMAKE_MODULE_PATH "${FOOTHILL_ASC_DIR}")
include("${FOOTHILL_ASC_DIR}/npu_op.cmake")
