add_subdirectory(operators)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/ascendc/CMakeLists.txt)
  add_subdirectory(ascendc)
endif()
