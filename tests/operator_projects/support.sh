# What the scripts here share. They take WORK, the folder that install.sh has filled, and CXX and CXXFLAGS.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
example=$here/../../examples/operator_project
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2; cat "$scratch/log" >&2' ERR
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset ASCEND_CUSTOM_OPP_PATH
# shellcheck source=/dev/null
source "$1/root/set_env.sh"
export ASCEND_OPP_PATH=$scratch/opp

quietly() { "$@" >"$scratch/log" 2>&1; }
said() { for text; do grep -qF -- "$text" "$scratch/log" || { echo "expected: $text" >&2 && return 1; }; done; }
refused() {
  local status=0
  quietly "$@" || status=$?
  [ $status = 1 ]
}
