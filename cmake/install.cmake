# The installed tree. Nothing in it records the prefix, so it can be moved.

include(CMakePackageConfigHelpers)
set(package ${PROJECT_SOURCE_DIR}/cmake/package)
set(generated ${PROJECT_BINARY_DIR}/package)

install(DIRECTORY include/acl include/aclnn include/aclnnop include/foothill DESTINATION include)
install(FILES LICENSE DESTINATION share/doc/foothill)

# Some clients reach the operators' headers through aclnnop/level2/.
file(GLOB operator_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include/aclnnop include/aclnnop/*.h)
foreach(header IN LISTS operator_headers)
  file(CONFIGURE OUTPUT ${generated}/level2/${header} CONTENT "#include \"../${header}\"\n")
  install(FILES ${generated}/level2/${header} DESTINATION include/aclnnop/level2)
endforeach()

install(PROGRAMS ${package}/set_env.sh DESTINATION .)
install(PROGRAMS ${package}/setenv.bash ${package}/msprof DESTINATION bin)
file(READ ${package}/variables.txt variables)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${package}/variables.txt)
if(SKBUILD)
  string(APPEND variables "# A wheel holds no links, so these stand in for folders such as x86_64-linux/lib64.\n"
    "CPATH += include\nLIBRARY_PATH += lib64\n")
endif()
file(CONFIGURE OUTPUT ${generated}/variables.txt CONTENT "${variables}" @ONLY)
install(FILES ${generated}/variables.txt DESTINATION share/foothill)

install(EXPORT Foothill NAMESPACE Foothill:: FILE FoothillConfig.cmake DESTINATION lib64/cmake/Foothill)
write_basic_package_version_file(${generated}/FoothillConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${generated}/FoothillConfigVersion.cmake DESTINATION lib64/cmake/Foothill)
# CMake on Debian does not search lib64, but everywhere it searches share.
foreach(file FoothillConfig.cmake FoothillConfigVersion.cmake)
  file(CONFIGURE OUTPUT ${generated}/share/${file} @ONLY
    CONTENT "include(\"\${CMAKE_CURRENT_LIST_DIR}/../../../lib64/cmake/Foothill/${file}\")\n")
  install(FILES ${generated}/share/${file} DESTINATION share/cmake/Foothill)
endforeach()

configure_file(${package}/foothill.pc.in ${generated}/foothill.pc @ONLY)
install(FILES ${generated}/foothill.pc DESTINATION lib64/pkgconfig)

# A wheel cannot hold links.
if(NOT SKBUILD)
  install(CODE "set(architecture ${CMAKE_SYSTEM_PROCESSOR})")
  install(SCRIPT ${package}/toolkit_paths.cmake)
endif()
