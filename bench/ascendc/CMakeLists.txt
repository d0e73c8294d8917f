add_executable(ascendc_bench ascendc_bench.cc checker_bench.cc cube_bench.cc)
target_link_libraries(ascendc_bench PRIVATE foothill_ascendc foothill_core opapi nnopbase tiling_api benchmark::benchmark_main)
