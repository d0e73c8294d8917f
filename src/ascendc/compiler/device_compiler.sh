#!/bin/sh
# Stands in for the card's compiler.
exec "$(dirname -- "$(readlink -f -- "$0")")/foothill-ascendc" --as-device-compiler "$@"
