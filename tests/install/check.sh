#!/usr/bin/env bash
# Installs a build, moves the tree, and uses it in each way that clients do.
# usage: check.sh BUILD_DIR, with CC and CXX set
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR

cmake --install "$1" --prefix "$scratch/first" >/dev/null
mv "$scratch/first" "$scratch/moved"
root=$scratch/moved
cd "$scratch"

echo "Each header compiles alone, as C99 and as C++11"
headers=("$root"/include/{acl,aclnn,aclnnop,aclnnop/level2,foothill}/*.h)
"$CC" -std=c99 -pedantic -Wall -Wextra -Werror -fsyntax-only -I"$root/include" -x c "${headers[@]}"
"$CXX" -std=c++11 -pedantic -Wall -Wextra -Werror -fsyntax-only -I"$root/include" -x c++ "${headers[@]}"

echo "The public libraries still export every released name"
for library in ascendcl nnopbase opapi; do
  nm -D --defined-only "$root/lib64/lib$library.so" | awk -v library=$library '{ print library, $3 }'
done | sort >exported
sort "$here/exported_symbols.txt" | comm -23 - exported | diff /dev/null -

for library in foothill_ascendc tiling_api; do
  nm -D --defined-only "$root/lib64/lib$library.so" | awk -v library=$library '{ print library, $3 }'
done | sort | comm -13 - <(sort "$here/kernel_symbols.txt") | diff /dev/null -

echo "The C libraries export exactly what the headers declare"
printf '#include "%s"\n' "${headers[@]}" | "$CC" -E -P -I"$root/include" -x c - |
  grep -oE '\b(acl|Acl|foothill)\w+ *\(' | tr -d ' (' | sort -u | diff -u - <(cut -d ' ' -f 2 exported | sort)

echo "Plain flags"
"$CC" "$here/client.c" -o plain -I"$root/include" -L"$root/lib64" -Wl,-rpath,"$root/lib64" \
  -lascendcl -lnnopbase -lopapi -lacl_op_compiler -lruntime -lascend_hal
./plain

echo "The libraries find each other, whatever other install is on the path"
cp -r "$root/lib64" other
LD_LIBRARY_PATH=$scratch/other ldd "$root/lib64/libopapi.so" "$root/lib64/libfoothill_ascendc.so" >loaded
grep -q "$root/lib64/libfoothill_core.so" loaded
[ "$(grep -c "$scratch/other" loaded)" = 0 ]

echo "The CMake package"
cmake -S "$here" -B client -DCMAKE_PREFIX_PATH="$root" >/dev/null
cmake --build client >/dev/null
client/client

echo "set_env.sh, pkg-config, the toolkit's other paths, and dlopen"
# shellcheck source=/dev/null
source "$root/bin/setenv.bash"
[ "$ASCEND_HOME_PATH" = "$root" ]
[ "$(npu-smi info | awk 'NR == 7 { print $3 }')" = 910B1 ]
[ "$(FOOTHILL_DEVICE_COUNT=3 npu-smi info | grep -c 'Foothill on cpu')" = 3 ]
npu-smi reset 2>usage && exit 1
grep -q 'usage: npu-smi info' usage
read -ra flags < <(pkg-config --cflags --libs foothill)
"$CC" "$here/client.c" -o configured "${flags[@]}"
./configured
"$CC" "$here/client.c" -o sample -I"$DDK_PATH/runtime/include" -L"$DDK_PATH/runtime/lib64/stub" \
  -lascendcl -lnnopbase -lopapi
./sample
"$CC" "$here/lookup.c" -o lookup -ldl
./lookup
