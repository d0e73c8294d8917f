add_executable(foothill_demo demo.cc)
target_link_libraries(foothill_demo PRIVATE Foothill::opapi)
