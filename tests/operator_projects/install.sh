#!/usr/bin/env bash
# Installs a build in WORK/root, and the operators of project/ in WORK.
# usage: install.sh WORK BUILD_DIR
set -euo pipefail
rm -rf "$1"
cmake --install "$2" --prefix "$1/root" >/dev/null
"$1/root/bin/foothill-opbuild" "$(dirname "$0")/project" --build-dir "$1/build" --install-path "$1"
