# What all the entry points share: the install root, and imported targets for the installed libraries.

get_filename_component(FOOTHILL_ROOT "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(FOOTHILL_ROOT "${FOOTHILL_ROOT}" CACHE INTERNAL "Where Foothill is installed")

# Projects link these by their bare names.
foreach(foothill_library ascendcl foothill_ascendc tiling_api register platform graph_base ascendalog exe_graph c_sec)
  if(NOT TARGET ${foothill_library})
    add_library(${foothill_library} SHARED IMPORTED GLOBAL)
    set_target_properties(${foothill_library} PROPERTIES
      IMPORTED_LOCATION "${FOOTHILL_ROOT}/lib64/lib${foothill_library}.so"
      INTERFACE_INCLUDE_DIRECTORIES "${FOOTHILL_ROOT}/include"
      INTERFACE_LINK_DIRECTORIES "${FOOTHILL_ROOT}/lib64")
  endif()
endforeach()

if(NOT TARGET Foothill::kernel)
  add_library(Foothill::kernel INTERFACE IMPORTED GLOBAL)
  set_target_properties(Foothill::kernel PROPERTIES
    INTERFACE_COMPILE_DEFINITIONS "__CCE_AICORE__=220;__DAV_C220_VEC__="
    INTERFACE_COMPILE_FEATURES cxx_std_17
    # Kernels reinterpret memory, and carry the device compiler's pragmas.
    INTERFACE_COMPILE_OPTIONS "-fno-strict-aliasing;-Wno-unknown-pragmas"
    INTERFACE_LINK_LIBRARIES "foothill_ascendc;ascendcl;tiling_api")
  # Without probes a very large frame would step over the guard below a core's stack. Older clang has none for Arm.
  set_property(TARGET Foothill::kernel APPEND PROPERTY INTERFACE_COMPILE_OPTIONS
    -fstack-clash-protection "$<$<CXX_COMPILER_ID:Clang>:-Wno-unused-command-line-argument>")
endif()

# foothill_kernel_tiling(target header [struct])
# Shows the target's kernels the structs of a BEGIN_TILING_DATA_DEF header, as an operator project would.
function(foothill_kernel_tiling target header)
  get_filename_component(header "${header}" ABSOLUTE)
  target_compile_definitions(${target} PRIVATE "FOOTHILL_TILING_HEADER=\"${header}\"")
  if(ARGN)
    target_compile_definitions(${target} PRIVATE "FOOTHILL_TILING_STRUCT=${ARGN}")
  endif()
endfunction()
