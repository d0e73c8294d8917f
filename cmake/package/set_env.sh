# Source this from bash or zsh to point builds and programs written for Ascend at Foothill.

foothill_root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE:-$0}")" >/dev/null && pwd)

if [ -f "$foothill_root/lib64/libascendcl.so" ]; then
  # Each client reads a different one of these.
  export ASCEND_HOME_PATH="$foothill_root"
  export ASCEND_TOOLKIT_HOME="$foothill_root"
  export ASCEND_HOME="$foothill_root"
  export ASCEND_INSTALL_PATH="$foothill_root"
  export DDK_PATH="$foothill_root"
  export NPU_HOST_LIB="$foothill_root/lib64"
  export ASCEND_OPP_PATH="$foothill_root/opp"

  export PATH="$foothill_root/bin${PATH:+:$PATH}"
  export LD_LIBRARY_PATH="$foothill_root/lib64${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
  export PKG_CONFIG_PATH="$foothill_root/lib64/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
  export CMAKE_PREFIX_PATH="$foothill_root${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"
  unset foothill_root
else
  echo "set_env.sh: cannot tell where Foothill is installed; source this file from bash or zsh," \
    "or from its own directory" >&2
  unset foothill_root
  false
fi
