# build.sh reads options for the kernels from lines such as this one:
# add_ops_compile_options(ALL OPTIONS -g -O0)
