# Parts of these libraries are compiled into a wheel's own, so it carries their licences.

foreach(package libhwy-dev libboost-context-dev libblis-serial-dev)
  file(REAL_PATH /usr/share/doc/${package}/copyright licence)
  install(FILES ${licence} DESTINATION share/doc/${package} OPTIONAL)
endforeach()
