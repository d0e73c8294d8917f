# ascendc_library and its companions, for RUN_MODE npu and sim.

include("${CMAKE_CURRENT_LIST_DIR}/targets.cmake")

if(NOT TARGET host_intf_pub)
  add_library(host_intf_pub INTERFACE IMPORTED GLOBAL)
  set_target_properties(host_intf_pub PROPERTIES INTERFACE_LINK_LIBRARIES ascendcl)
endif()

function(foothill_compile_as_cxx)
  foreach(source IN LISTS ARGN)
    if(source MATCHES "\\.(asc|cce)$")
      set_source_files_properties("${source}" PROPERTIES LANGUAGE CXX)
    endif()
  endforeach()
endfunction()

# ascendc_library(name [STATIC|SHARED] sources...)
function(ascendc_library name)
  cmake_parse_arguments(arg "STATIC;SHARED" "" "" ${ARGN})
  set(kind STATIC)
  if(arg_SHARED)
    set(kind SHARED)
  endif()
  if(NOT arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "ascendc_library(${name}) has no source files")
  endif()
  set(headers "${CMAKE_BINARY_DIR}/include/${name}")
  set(objects ${name}_objects)
  file(MAKE_DIRECTORY "${headers}")

  # The sources are compiled apart from the library, so that the launch headers, which compiling them writes,
  # exist before anything that links the library is compiled.
  foothill_compile_as_cxx(${arg_UNPARSED_ARGUMENTS})
  add_library(${objects} OBJECT ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${objects} PRIVATE Foothill::kernel)
  target_include_directories(${objects} PRIVATE $<TARGET_PROPERTY:${name},INCLUDE_DIRECTORIES>)
  target_compile_definitions(${objects} PRIVATE $<TARGET_PROPERTY:${name},COMPILE_DEFINITIONS>)
  target_compile_options(${objects} PRIVATE $<TARGET_PROPERTY:${name},COMPILE_OPTIONS>)
  set(launcher "${FOOTHILL_ROOT}/bin/foothill-ascendc" --launch-headers "${headers}")
  set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_COMPILER_LAUNCHER "${launcher}")

  # Every launch header includes this file, which tells the build tool when they may have changed.
  set(stamp "${headers}/foothill_kernels_built.h")
  add_custom_command(OUTPUT "${stamp}" COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
    DEPENDS ${objects} $<TARGET_OBJECTS:${objects}> COMMENT "Publishing the launch headers of ${name}")
  add_custom_target(${name}_launch_headers DEPENDS "${stamp}")

  add_library(${name} ${kind} $<TARGET_OBJECTS:${objects}>)
  add_dependencies(${name} ${name}_launch_headers)
  target_include_directories(${name} INTERFACE "$<BUILD_INTERFACE:${headers}>")
  # As properties, so that the project may use either signature of target_link_libraries.
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX INSTALL_RPATH "${FOOTHILL_ROOT}/lib64"
    LINK_LIBRARIES "foothill_ascendc;ascendcl" INTERFACE_LINK_LIBRARIES "foothill_ascendc;ascendcl")
  if(NOT CMAKE_LIBRARY_OUTPUT_DIRECTORY)
    set_target_properties(${name} PROPERTIES
      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib" ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib")
  endif()
  install(TARGETS ${name} LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
  install(DIRECTORY "${headers}" DESTINATION include)
endfunction()

# ascendc_fatbin_library(name sources...)
# The kernels as one file for aclrtBinaryLoadFromFile, installed as fatbin/<name>/<name>.o.
function(ascendc_fatbin_library name)
  foothill_compile_as_cxx(${ARGN})
  add_library(${name} MODULE ${ARGN})
  set(launcher "${FOOTHILL_ROOT}/bin/foothill-ascendc" --binary)
  set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX .o CXX_COMPILER_LAUNCHER "${launcher}"
    LINK_LIBRARIES Foothill::kernel LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/fatbin/${name}"
    INSTALL_RPATH "${FOOTHILL_ROOT}/lib64")
  install(TARGETS ${name} LIBRARY DESTINATION fatbin/${name})
endfunction()

function(ascendc_compile_definitions name)
  target_compile_definitions(${name} ${ARGN})
endfunction()

function(ascendc_include_directories name)
  target_include_directories(${name} ${ARGN})
endfunction()

function(ascendc_compile_options name)
  # These mean something only to the device compiler. The checker needs to know of one.
  string(REGEX REPLACE "-mllvm[; ][^;]*" "" options "${ARGN}")
  list(TRANSFORM options REPLACE "--cce-auto-sync=off" "-DFOOTHILL_NO_AUTO_SYNC")
  list(FILTER options EXCLUDE REGEX "^(--?cce-|--npu-|-forward-options-to-host-compiler|SHELL:$)")
  target_compile_options(${name} ${options})
endfunction()
