# The name under which Ascend C projects source the environment.
. "$(dirname -- "${BASH_SOURCE:-$0}")/../set_env.sh"
