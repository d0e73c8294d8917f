# find_package(tikicpulib): a target tikicpulib::<SOC_VERSION> for every chip name, all of them alike.

include("${CMAKE_CURRENT_LIST_DIR}/targets.cmake")

foreach(foothill_chip Ascend910 Ascend910A Ascend910B Ascend910B1 Ascend910B2 Ascend910B2C Ascend910B3 Ascend910B4
    Ascend310P Ascend310P1 Ascend310P3 Ascend310B Ascend310B1 Ascend310B2 Ascend310B3 Ascend310B4 ${SOC_VERSION})
  string(TOLOWER ${foothill_chip} foothill_lower)
  string(REPLACE Ascend ascend foothill_mixed ${foothill_chip})
  foreach(foothill_name ${foothill_chip} ${foothill_lower} ${foothill_mixed})
    if(NOT TARGET tikicpulib::${foothill_name})
      add_library(tikicpulib::${foothill_name} INTERFACE IMPORTED GLOBAL)
      set_target_properties(tikicpulib::${foothill_name} PROPERTIES
        INTERFACE_COMPILE_DEFINITIONS "ASCENDC_CPU_DEBUG=1;__CCE_KT_TEST__=1"
        INTERFACE_LINK_LIBRARIES Foothill::kernel)
    endif()
  endforeach()
endforeach()
