# Makes an object's symbols its own, but for those that match, so that it links with another build of its source.
# usage: sh keep_symbols.sh OBJECT PATTERN
set -euf
# objcopy makes g++'s unique symbols local only once they are weak.
# shellcheck disable=SC2046
objcopy $(nm -P "$1" | awk '$2 == "u" { print "--weaken-symbol=" $1 }') "$1"
objcopy --remove-section=.group --wildcard --keep-global-symbol="$2" "$1"
