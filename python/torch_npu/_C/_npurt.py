"""The runtime calls of torch.npu.npurt(). They take addresses as integers, and return an aclError."""

import ctypes

import torch

from foothill import _native
from torch_npu.npu import current_device

_INVALID_PARAMETER = 100000


def npuHostRegister(address: int, size: int, flags: int) -> int:
    """Tensors in this memory count as pinned."""
    return 0 if torch.ops.foothill_bridge.pin(address, size) else _INVALID_PARAMETER


def npuHostUnregister(address: int) -> int:
    return 0 if torch.ops.foothill_bridge.unpin(address) else _INVALID_PARAMETER


def npuStreamCreate(address_of_stream: int) -> int:
    runtime = _native.load("ascendcl")
    return runtime.aclrtSetDevice(current_device()) or runtime.aclrtCreateStream(
        ctypes.c_void_p(address_of_stream)
    )


def npuStreamDestroy(stream: int) -> int:
    return _native.load("ascendcl").aclrtDestroyStream(ctypes.c_void_p(stream))
