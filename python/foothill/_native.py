"""The C libraries and headers that are installed with this package."""

import ctypes
import functools
import sys
from pathlib import Path

LIBRARIES = ("ascendcl", "nnopbase", "opapi")


def prefix() -> Path:
    """The folder that holds Foothill's `include` and `lib64`."""
    for folder in sys.modules["foothill"].__path__:  # an editable install has two
        if (native := Path(folder, "native")).is_dir():
            return native
    raise RuntimeError("Foothill's C libraries are missing: install the package with `pip install .`")


@functools.cache
def load(name: str) -> ctypes.CDLL:
    return ctypes.CDLL(str(prefix() / "lib64" / f"lib{name}.so"))


def _text(function: str) -> str:
    call = getattr(load("ascendcl"), function)
    call.restype = ctypes.c_char_p
    return (call() or b"").decode()


def _require(succeeded: object) -> None:
    if not succeeded:
        raise RuntimeError(_text("aclGetRecentErrMsg"))


def version() -> str:
    return _text("foothillGetVersion")


def chip_name() -> str:
    return _text("aclrtGetSocName")


def instruction_set() -> str:
    _require(name := _text("foothillGetInstructionSet"))
    return name


def thread_count() -> int:
    _require(count := load("ascendcl").foothillGetNumThreads())
    return count


def device_count() -> int:
    count = ctypes.c_uint32()
    _require(load("ascendcl").aclrtGetDeviceCount(ctypes.byref(count)) == 0)
    return count.value
