#!/usr/bin/env bash
# The example, from its sources to its C++ caller, in each way that a project is built.
source "$(dirname "$0")/support.sh"

call() {
  quietly cmake -S "$example/caller" -B caller -DPACKAGE="$1"
  quietly cmake --build caller
  quietly caller/soft_clip
  said "100003 of 100003 values are right"
}
mark_as_from_windows() { for file; do sed -i -e '1s/^/\xEF\xBB\xBF/' -e 's/$/\r/' "$file"; done; }

echo "foothill-opbuild, on files from Windows, in a folder with an awkward name"
project="$scratch/my 'op' \$(touch made) #1"
mkdir "$project"
cp -r "$example"/op_{host,kernel} "$project"
echo '{"configurePresets": [{"cacheVariables": {"vendor_name": {"value": "acme"}, "ASCEND_PACK_SHARED_LIBRARY": true}}]}' >"$project/CMakePresets.json"
mark_as_from_windows "$project"/op_*/* "$project/CMakePresets.json"
mkdir -p opp/vendors
printf 'load_priority=other,acme\r\n' >opp/vendors/config.ini
quietly foothill-opbuild "$project"
said "Compiling op_kernel/soft_clip_grad.cpp for half, half, half" "Installed $scratch/opp/vendors/acme"
[ "$(cat opp/vendors/config.ini)" = load_priority=acme,other ]
[ -z "$(find . -name made)" ]
call "$scratch/opp/vendors/acme"
echo '#include "aclnn_soft_clip_grad.h"' | "$CXX" -x c -std=c99 -pedantic -Werror -fsyntax-only -I"$ASCEND_HOME_PATH/include" -Iopp/vendors/acme/op_api/include -
[ "$(nm -D --defined-only opp/vendors/acme/op_api/lib/libcust_opapi.so | grep -vc ' aclnnSoftClip')" = 0 ]
[ "$(readelf -d opp/vendors/acme/op_api/lib/libcust_opapi.so | grep -c foothill_core)" = 0 ]

echo "The archive"
mkdir static
cp -r "$project/build_out/op_api" "$example/caller/main.cpp" static
cat >static/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.16)
project(caller CXX)
find_package(acme REQUIRED PATHS op_api NO_DEFAULT_PATH)
add_executable(soft_clip main.cpp)
target_link_libraries(soft_clip PRIVATE acme::static)
END
quietly cmake -S static -B static/build
quietly cmake --build static/build
quietly static/build/soft_clip
said "100003 of 100003 values are right"
[ "$(nm -g --defined-only static/op_api/lib/libacme.a | grep ' ' | grep -vc ' aclnnSoftClip')" = 0 ]

echo "msopgen's template and the installer"
cat >operators.json <<'END'
[{"op": "SoftClip", "input_desc": [{"name": "x", "param_type": "required", "format": ["ND"], "type": ["fp16"]}],
  "output_desc": [{"name": "y", "type": "float16"}], "attr": [{"name": "limit", "type": "float"}]}]
END
mark_as_from_windows operators.json
quietly msopgen gen -i operators.json -c ai_core-Ascend910B1 -lan cpp -out "Custom Op"
quietly "Custom Op/build.sh"
cp -rf "$example"/op_{host,kernel} "Custom Op"
quietly msopgen gen -i operators.json -out "Custom Op"
quietly "Custom Op/build.sh"
quietly "Custom Op"/build_out/custom_opp_*_"$(uname -m)".run --quiet --install-path="$scratch/else where"
call "$scratch/else where/vendors/customize"
(source "else where/vendors/customize/bin/set_env.bash" && [ "$ASCEND_CUSTOM_OPP_PATH" = "$scratch/else where/vendors/customize" ])
cmp {"Custom Op/build_out","else where/vendors/customize"}/op_api/lib/libcust_opapi.so

echo "A rebuild compiles only what has changed"
quietly "Custom Op/build.sh"
[ "$(grep -c 'Compiling\|Linking' log)" = 0 ]
echo "// changed" >>"Custom Op/op_kernel/damped_product.h"
quietly "Custom Op/build.sh"
[ "$(grep -c 'Compiling op_kernel' log) $(grep -c Compiling log)" = "4 4" ]

echo "The npu_op_ functions"
mkdir "with cmake"
cp -r "$example/op_host" "with cmake/host"
cp -r "$example/op_kernel" "with cmake/device"
mv "with cmake"/device/{soft_clip,forward}.cpp
echo 'static_assert(FROM_CMAKE == 2, "");' | tee -a "with cmake"/{device/forward.cpp,host/soft_clip.cpp} >/dev/null
cat >"with cmake/CMakeLists.txt" <<'END'
cmake_minimum_required(VERSION 3.16)
project(opp CXX)
find_package(ASC REQUIRED)
npu_op_package(${vendor_name} TYPE RUN)
npu_op_code_gen(SRC host/soft_clip.cpp PACKAGE ${vendor_name} OUT_DIR ${ASCEND_AUTOGEN_PATH})
npu_op_library(cust_opapi ACLNN ${ASCEND_AUTOGEN_PATH}/aclnn_soft_clip.cpp)
npu_op_library(cust_optiling TILING host/soft_clip.cpp)
target_compile_definitions(cust_optiling PRIVATE FROM_CMAKE=2 UNUSED)
npu_op_kernel_library(kernels SRC_BASE device TILING_LIBRARY cust_optiling)
npu_op_kernel_sources(kernels OP_TYPE SoftClip KERNEL_FILE forward.cpp)
npu_op_kernel_options(kernels ALL OPTIONS -DFROM_CMAKE=2 --cce-auto-sync=off)
npu_op_package_add(${vendor_name} LIBRARY cust_opapi cust_optiling kernels)
END
quietly cmake -S "with cmake" -B built
quietly cmake --build built --target binary package
quietly built/custom_opp_*.run
call "$scratch/opp/vendors/customize"
[ "$(cat opp/vendors/config.ini)" = load_priority=customize,acme,other ]

echo "msprof runs a program, and writes a trace"
quietly msprof op --launch-count=2 --output="my prof" caller/soft_clip
grep -q aclnnSoftClip "my prof"/foothill_trace_*.json
