# The build rules of the language ASC.

include("${CMAKE_CURRENT_LIST_DIR}/targets.cmake")

set(CMAKE_ASC_OUTPUT_EXTENSION .o)
set(CMAKE_INCLUDE_FLAG_ASC -I)
set(CMAKE_DEPFILE_FLAGS_ASC "-MD -MT <DEP_TARGET> -MF <DEP_FILE>")
set(CMAKE_ASC_DEPFILE_FORMAT gcc)
set(CMAKE_ASC_DEPENDS_USE_COMPILER TRUE)
set(CMAKE_ASC_FLAGS_DEBUG -g)
set(CMAKE_ASC_FLAGS_RELEASE -O2)
set(CMAKE_ASC_FLAGS_RELWITHDEBINFO "-O2 -g")
foreach(foothill_kind EXECUTABLE SHARED_LIBRARY)
  set(CMAKE_${foothill_kind}_RUNTIME_ASC_FLAG -Wl,-rpath,)
  set(CMAKE_${foothill_kind}_RUNTIME_ASC_FLAG_SEP :)
endforeach()

set(foothill_driver "\"${FOOTHILL_ROOT}/bin/foothill-ascendc\" <CMAKE_ASC_COMPILER>")
set(foothill_link "<LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES> \"-L${FOOTHILL_ROOT}/lib64\" \
\"-Wl,-rpath,${FOOTHILL_ROOT}/lib64\" -lfoothill_ascendc -ltiling_api -lascendcl")
set(CMAKE_ASC_COMPILE_OBJECT "${foothill_driver} -std=gnu++17 -fPIC -fno-strict-aliasing \
\"-I${FOOTHILL_ROOT}/include\" <DEFINES> <INCLUDES> <FLAGS> -o <OBJECT> -c <SOURCE>")
set(CMAKE_ASC_LINK_EXECUTABLE "${foothill_driver} ${foothill_link}")
set(CMAKE_ASC_CREATE_SHARED_LIBRARY "${foothill_driver} -shared ${foothill_link}")
set(CMAKE_ASC_CREATE_SHARED_MODULE "${CMAKE_ASC_CREATE_SHARED_LIBRARY}")
set(CMAKE_ASC_CREATE_STATIC_LIBRARY "<CMAKE_AR> crs <TARGET> <OBJECTS>")
set(CMAKE_ASC_INFORMATION_LOADED 1)
