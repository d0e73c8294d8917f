#!/usr/bin/env bash
# The routes to a kernel that need no operator: ccec, and a file of kernels that the host loads.
source "$(dirname "$0")/support.sh"
read -ra flags <<<"${CXXFLAGS:-}"

echo "ccec, with the options and the qualifiers of 2023"
{ echo '#define __aicore__ [aicore]' && cat "$here/binary/kernels.cpp"; } >"old kernels.cce"
cat >>"old kernels.cce" <<'END'
#include "acl/acl.h"
int main() {
  float value = 0;
  aclrtSetDevice(0);
  store<<<1, nullptr, nullptr>>>(&value, 7, 0.5f);
  return aclrtSynchronizeDevice() == 0 && value == 7.5f ? 0 : 1;
}
END
quietly ccec "${flags[@]}" -xcce --cce-aicore-arch=dav-c220-vec -mllvm -api-deps-filter -c "old kernels.cce" -o kernels.o
quietly ccec --cce-build-static-lib -o libkernels.a kernels.o
quietly bisheng "${flags[@]}" --cce-fatobj-link libkernels.a -o program -L"$ASCEND_HOME_DIR/$(uname -m)-linux/lib64" -lruntime_camodel
./program

echo "ascendc_fatbin_library"
quietly cmake -S "$here/binary" -B build -DCMAKE_INSTALL_PREFIX="$scratch/out"
quietly cmake --build build --target install
quietly "$2" out/fatbin/kernels/kernels.o
