# A client of the installed tree. check.sh configures it; the main build does not.
cmake_minimum_required(VERSION 3.22)
project(Client LANGUAGES C)
find_package(Foothill 0.1 REQUIRED)
add_executable(client client.c)
target_link_libraries(client PRIVATE Foothill::opapi)
