#!/usr/bin/env bash
# Prints ptxas's figures for each kernel, and fails if one spills or has a stack frame.
# usage: check_resources.sh REPORT...
set -euo pipefail

cat "$@" | c++filt -p | sed -E 's/foothill::(cuda::)?|\(anonymous namespace\):://g' | awk -F"'" '
  /Compiling entry function/ { kernel = $2; architecture = $4; ++kernels }
  /bytes stack frame/ { split($0, words, " "); stack = words[1]; spills = words[5] + words[9] }
  /Used [0-9]+ registers/ {
    split($0, words, " ")
    printf "%-30s %s %4d registers, %d bytes of stack, %d of spills\n", kernel, architecture, words[5], stack, spills
    if (stack == "0" && spills == 0) ++clean
    stack = ""
  }
  END {
    print clean + 0 " of " kernels + 0 " kernels stay in registers"
    exit !(kernels > 0 && clean == kernels)
  }'
