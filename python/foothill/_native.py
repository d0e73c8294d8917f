"""The C libraries and headers that are installed with this package."""

import ctypes
import functools
import os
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
def _library_folder() -> Path:
    """A process has room for one install's libraries, so one that an extension has loaded already wins."""
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        if line.endswith(b"/libfoothill_core.so"):
            return Path(os.fsdecode(line.split(maxsplit=5)[5])).parent
    return prefix() / "lib64"


@functools.cache
def load(name: str) -> ctypes.CDLL:
    return ctypes.CDLL(str(_library_folder() / f"lib{name}.so"))


def load_all() -> None:
    """Ascend C's too, so that an extension that is loaded later finds no other install's."""
    for name in (*LIBRARIES, "foothill_ascendc", "tiling_api"):
        load(name)


def load_for_extensions(torch_npu: Path) -> None:
    """Extensions link libtorch_npu.so with no path to it, and call ACL without linking that."""
    ctypes.CDLL(str(_library_folder() / "libascendcl.so"), ctypes.RTLD_GLOBAL)
    for library in torch_npu.glob("lib/libtorch_npu.so"):  # an editable install has none
        ctypes.CDLL(str(library))


def _text(function: str) -> str:
    call = getattr(load("ascendcl"), function)
    call.restype = ctypes.c_char_p
    return (call() or b"").decode()


def require(succeeded: object) -> None:
    if not succeeded:
        raise RuntimeError(_text("aclGetRecentErrMsg"))


def version() -> str:
    return _text("foothillGetVersion")


def chip_name() -> str:
    return _text("aclrtGetSocName")


def instruction_set() -> str:
    require(name := _text("foothillGetInstructionSet"))
    return name


def thread_count() -> int:
    require(count := load("ascendcl").foothillGetNumThreads())
    return count


def null_stream_alias(number: int) -> int:
    call = load("ascendcl").foothillGetNullStreamAlias
    call.restype = ctypes.c_void_p
    return call(number)


def device_count() -> int:
    count = ctypes.c_uint32()
    require(load("ascendcl").aclrtGetDeviceCount(ctypes.byref(count)) == 0)
    return count.value


def enter_device() -> None:
    """Gives this thread a context, unless it has one."""
    runtime = load("ascendcl")
    require(runtime.aclrtGetDevice(ctypes.byref(ctypes.c_int32())) == 0 or runtime.aclrtSetDevice(0) == 0)


def synchronize_device() -> None:
    """Waits for the streams that C code has made on this thread's device, if it has one."""
    runtime = load("ascendcl")
    if runtime.aclrtGetDevice(ctypes.byref(ctypes.c_int32())) == 0:
        require(runtime.aclrtSynchronizeDevice() == 0)
