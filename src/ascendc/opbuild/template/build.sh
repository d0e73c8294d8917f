#!/usr/bin/env bash
# Builds the operators in op_host and op_kernel into the installer build_out/custom_opp_*.run.
set -euo pipefail
cd -- "$(dirname -- "$0")"
PATH=${ASCEND_HOME_PATH:+$ASCEND_HOME_PATH/bin:}$PATH
exec foothill-opbuild . --no-install
