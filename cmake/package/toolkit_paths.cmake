# Runs at install time. Links the other paths under which clients look for the headers and libraries.

set(root "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")

foreach(part acllib fwkacllib runtime ${architecture}-linux)
  file(MAKE_DIRECTORY "${root}/${part}")
  foreach(directory include lib64)
    file(CREATE_LINK "../${directory}" "${root}/${part}/${directory}" SYMBOLIC)
  endforeach()
endforeach()

file(MAKE_DIRECTORY "${root}/lib64/stub" "${root}/compiler" "${root}/opp")
foreach(name ascendcl nnopbase opapi acl_op_compiler runtime ascend_hal tiling_api register platform graph_base
    ascendalog exe_graph c_sec foothill_core foothill_ascendc)
  if(EXISTS "${root}/lib64/lib${name}.so")
    file(CREATE_LINK "../lib${name}.so" "${root}/lib64/stub/lib${name}.so" SYMBOLIC)
  endif()
endforeach()
