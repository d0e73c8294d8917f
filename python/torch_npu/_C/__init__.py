"""The names of torch_npu's extension module that other projects use."""

import torch

from torch_npu._C import _distributed_c10d, _npurt
from torch_npu.npu import current_stream
from torch_npu.npu import device_count as _npu_getDeviceCount
from torch_npu.npu import get_soc_version as _npu_get_soc_version
from torch_npu.npu._recording import TaskGroup as _NPUTaskGroupHandle

__all__ = [
    "_NPUTaskGroupHandle",
    "_distributed_c10d",
    "_npu_getDeviceCount",
    "_npu_get_soc_version",
    "_npurt",
]


def _weak_ref_tensor(tensor: torch.Tensor) -> torch.Tensor:
    """An alias.

    On the card it lets a graph's pool reuse the memory; here a graph keeps all of its own anyway.
    """
    return tensor.detach()


def _empty_strided_npu(sizes: tuple[int, ...], strides: tuple[int, ...], dtype: torch.dtype) -> torch.Tensor:
    return torch.empty_strided(sizes, strides, dtype=dtype, device="npu")


def _npu_getCurrentRawStream(device_index: int) -> int:
    return current_stream(device_index).npu_stream


_npu_getCurrentRawStreamNoWait = _npu_getCurrentRawStream
