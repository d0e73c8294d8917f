# A wheel carries the libraries that Foothill's own depend on, so that it runs where they are not installed.

# foothill_bundle(target debian_package)
function(foothill_bundle target package)
  get_target_property(type ${target} TYPE)
  if(NOT type STREQUAL "SHARED_LIBRARY")
    return()
  endif()
  # The loader asks for the soname, which is normally a link, and a wheel cannot hold links.
  set(folder ${PROJECT_BINARY_DIR}/bundled/${package})
  add_custom_target(bundle_${package} ALL
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:${target}> ${folder}/$<TARGET_SONAME_FILE_NAME:${target}>
    VERBATIM)
  install(DIRECTORY ${folder}/ DESTINATION lib64)
  file(REAL_PATH /usr/share/doc/${package}/copyright licence)
  install(FILES ${licence} DESTINATION share/doc/${package} OPTIONAL)
endfunction()

foothill_bundle(hwy::hwy libhwy-dev)
foothill_bundle(TBB::tbb libtbb-dev)
