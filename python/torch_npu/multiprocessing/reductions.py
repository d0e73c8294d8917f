"""Lets torch.multiprocessing share an npu tensor.

Its storage moves to shared memory, so its address changes once.
"""

import functools
import weakref
from multiprocessing.reduction import ForkingPickler
from typing import Any

import torch
from torch import Tensor, UntypedStorage
from torch.multiprocessing import reductions

_shared: weakref.WeakKeyDictionary[UntypedStorage, UntypedStorage] = weakref.WeakKeyDictionary()


def _bytes_of(storage: UntypedStorage) -> Tensor:
    return torch.empty(0, dtype=torch.uint8, device=storage.device).set_(storage)


def _share(storage: UntypedStorage) -> tuple[Any, ...] | None:
    if storage.nbytes() == 0:
        return None
    if storage not in _shared or _shared[storage].data_ptr() != storage.data_ptr():
        _shared[storage] = UntypedStorage._new_using_filename_cpu(storage.nbytes())
        torch.ops.foothill_bridge.move_into(
            _bytes_of(storage), _bytes_of(_shared[storage]).copy_(_bytes_of(storage))
        )
    _shared[storage]._shared_incref()
    return _shared[storage]._share_filename_cpu_()


def rebuild_npu_tensor(
    tensor_cls: type,
    size: torch.Size,
    stride: tuple[int, ...],
    offset: int,
    storage_cls: type,
    dtype: torch.dtype,
    device: int,
    handle: tuple[Any, ...] | None,
    requires_grad: bool,
) -> Tensor:
    """The tensor that `reduce_tensor` described.

    As for CUDA, callers may replace argument 6, the device's index.
    """
    storage: Any = (
        UntypedStorage() if handle is None else reductions.rebuild_storage_filename(storage_cls, *handle)
    )
    tensor = torch.ops.foothill_bridge.alias_on_npu(
        torch.empty(0, dtype=dtype).set_(storage, offset, size, stride), device
    )
    return (
        torch.nn.Parameter(tensor, requires_grad)
        if tensor_cls is torch.nn.Parameter
        else tensor.requires_grad_(requires_grad)
    )


def install() -> None:
    reduce_others = reductions.reduce_tensor

    @functools.wraps(reduce_others)
    def reduce_tensor(tensor: Tensor) -> Any:
        if tensor.device.type != "npu" or (
            tensor.requires_grad and not tensor.is_leaf
        ):  # PyTorch refuses the latter
            return reduce_others(tensor)
        geometry = tensor.shape, tensor.stride(), tensor.storage_offset()
        handle = _share(tensor.untyped_storage())
        return rebuild_npu_tensor, (
            type(tensor),
            *geometry,
            UntypedStorage,
            tensor.dtype,
            tensor.device.index,
            handle,
            tensor.requires_grad,
        )

    reductions.reduce_tensor = reduce_tensor
    for tensor_class in (Tensor, torch.nn.Parameter):
        ForkingPickler.register(tensor_class, reduce_tensor)
