add_subdirectory(operators)
add_subdirectory(compare)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/ascendc/CMakeLists.txt)
  add_subdirectory(ascendc)
endif()
