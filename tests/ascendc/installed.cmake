# Installs the build, moves the tree, and builds and runs whole projects against it as a user would.

function(run)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${ARGN}\n${output}")
  endif()
  set(output "${output}" PARENT_SCOPE)
endfunction()

function(expect pattern)
  if(NOT output MATCHES "${pattern}")
    message(FATAL_ERROR "Expected \"${pattern}\" in:\n${output}")
  endif()
endfunction()

function(build_project name directory)
  run(${CMAKE_COMMAND} -S ${SOURCE}/${directory} -B ${WORK}/${name} -G ${GENERATOR} -DCMAKE_CXX_COMPILER=${COMPILER}
    "-DCMAKE_CXX_FLAGS=${FLAGS}" "-DCMAKE_ASC_FLAGS=${FLAGS}" "-DCMAKE_EXE_LINKER_FLAGS=${FLAGS}"
    -DASCEND_CANN_PACKAGE_PATH=${root} ${ARGN})
  run(${CMAKE_COMMAND} --build ${WORK}/${name})
endfunction()

function(expect_compile_error code pattern)
  file(WRITE ${WORK}/refused.cpp "${code}\n")
  execute_process(COMMAND ${COMPILER} -std=c++17 -fsyntax-only -I${root}/include ${WORK}/refused.cpp ERROR_VARIABLE output)
  expect("error.*${pattern}")
endfunction()

set(root ${WORK}/moved)
file(REMOVE_RECURSE ${WORK})
run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${WORK}/prefix)
file(RENAME ${WORK}/prefix ${root})

build_project(cpu examples/ascendc -DRUN_MODE=cpu -DSOC_VERSION=Ascend310P3)
run(${WORK}/cpu/batch_norm)
expect("ICPU_RUN_KF on 48 cores")

build_project(npu examples/ascendc -DRUN_MODE=npu)
run(${WORK}/npu/batch_norm)
expect("ACLRT_LAUNCH_KERNEL on 48 cores.*<<<...>>> on 48 cores")

build_project(habits tests/ascendc/project -DCMAKE_PREFIX_PATH=${root})
run(${WORK}/habits/habits)
expect("all launches are right")
run(${WORK}/habits/single_file)
expect("3 cores wrote 0 1 2")
run(${WORK}/habits/auto_sync_on)
expect("^$")
run(${WORK}/habits/auto_sync_off)
expect("put PipeBarrier<PIPE_V> between them")

run(${WORK}/habits/two_sides)
expect("^constructed\n0 1 2 3 10 10 11 11 \n0 1 2 3 20 20 21 21 \n$")
run(${WORK}/habits/two_sides_debug)
expect("^constructed\n0 1 2 3 10 10 11 11 \n0 1 2 3 20 20 21 21 \n$")

build_project(matmul_cpu examples/ascendc_matmul -DRUN_MODE=cpu)
run(${WORK}/matmul_cpu/linear_silu)
expect("^ICPU_RUN_KF on 4 groups")
build_project(matmul_npu examples/ascendc_matmul -DRUN_MODE=npu)
run(${WORK}/matmul_npu/linear_silu)
expect("^ACLRT_LAUNCH_KERNEL on 4 groups.*<<<...>>> on 4 groups")

expect_compile_error("#include \"kernel_operator.h\"\nAscendC::LoadData3DParamsV2<half> params;" "does not have this part")
