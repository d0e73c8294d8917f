add_library(foothill_workloads STATIC memory_floor.cc prepared.cc workloads.cc)
set_target_properties(foothill_workloads PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(foothill_workloads PUBLIC ..)
target_link_libraries(foothill_workloads PUBLIC foothill_cases foothill_core)

add_executable(foothill_bench main.cc)
target_link_libraries(foothill_bench PRIVATE foothill_workloads benchmark::benchmark)

add_executable(launch_bench launch.cc)
target_link_libraries(launch_bench PRIVATE opapi benchmark::benchmark)
