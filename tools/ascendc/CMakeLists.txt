add_library(foothill_rewriter STATIC rewriter.cc tokens.cc)
target_include_directories(foothill_rewriter PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(foothill_rewriter PRIVATE ${CMAKE_DL_LIBS})

add_executable(foothill-ascendc driver.cc)
target_link_libraries(foothill-ascendc PRIVATE foothill_rewriter)
install(TARGETS foothill-ascendc RUNTIME DESTINATION bin)
