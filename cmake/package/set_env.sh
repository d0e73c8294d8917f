# Source this from bash or zsh to point builds and programs written for Ascend at Foothill.

foothill_root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE:-$0}")" >/dev/null && pwd)

if [ -f "$foothill_root/lib64/libascendcl.so" ]; then
  while read -r foothill_name foothill_sign foothill_value; do
    foothill_value=$foothill_root${foothill_value:+/$foothill_value}
    case $foothill_name$foothill_sign in
      \#*) ;;
      *+=) eval "export $foothill_name=\"\$foothill_value\${$foothill_name:+:\$$foothill_name}\"" ;;
      *) export "$foothill_name=$foothill_value" ;;
    esac
  done <"$foothill_root/share/foothill/variables.txt"
  unset foothill_root foothill_name foothill_sign foothill_value
else
  echo "set_env.sh: cannot tell where Foothill is installed; source this file from bash or zsh," \
    "or from its own directory" >&2
  unset foothill_root
  false
fi
