#!/usr/bin/env bash
# Reads the machine code: kernels over tensor data must move 16 bytes at a time, and no kernel may use local
# memory, an atomic or a trap. nvcc silently compiles a use of host data to a trap.
# usage: check_disassembly.sh LIBRARY TOOLKIT_BIN_DIR
set -euo pipefail
PATH=$2:$PATH

if ! command -v cuobjdump >/dev/null || ! command -v nvdisasm >/dev/null; then
  echo "Skipped: this needs cuobjdump and nvdisasm on PATH."
  exit 77
fi
[ -n "$(cuobjdump --list-ptx "$1")" ] || { echo "The library has no PTX for later GPUs."; exit 1; }

cuobjdump -sass "$1" | grep -E 'code for|Function|LD[GL]|ST[GL]|ATOM|RED|BPT' | c++filt -p |
  sed -E 's/foothill::(cuda::)?|\(anonymous namespace\):://g' | awk '
  function finish() {
    if (kernel == "") return
    # Kernels over tensor data are templates on its type. Copies of single elements are the exception.
    moves_packs = kernel ~ /</ && kernel !~ /<unsigned/
    writes_packs = moves_packs && kernel !~ /^Sum/
    fault = forbidden != "" ? forbidden : moves_packs && !loads ? "no wide load" : writes_packs && !stores ? "no wide store" : ""
    printf "%-30s %s %3d wide loads, %3d wide stores  %s\n", kernel, architecture, loads, stores, fault
    wide += moves_packs
    faults += fault != ""
    kernel = forbidden = ""
    loads = stores = 0
  }
  /code for/ { finish(); architecture = $3 }
  /Function :/ { finish(); sub(/.*Function : /, ""); kernel = $0 }
  /LDG(STS)?\.E[A-Z.]*\.128/ { ++loads }
  /STG\.E[A-Z.]*\.128/ { ++stores }
  / (LDL|STL|ATOM[GS]?|REDG?|BPT)[. ]/ { forbidden = "has" $0 }
  END { finish(); exit !(wide > 0 && faults == 0) }'
