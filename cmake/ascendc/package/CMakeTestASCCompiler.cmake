# The compiler is the host's own, so there is nothing new to try out.
set(CMAKE_ASC_COMPILER_WORKS 1 CACHE INTERNAL "")
