# build.sh compiles every .cpp file in this folder.
