"""torch.npu.FloatTensor and its kin: constructors, and types for isinstance and Tensor.type."""

from typing import Any

import torch

__all__ = [
    "BFloat16Tensor",
    "BoolTensor",
    "ByteTensor",
    "CharTensor",
    "DoubleTensor",
    "FloatTensor",
    "HalfTensor",
    "IntTensor",
    "LongTensor",
    "ShortTensor",
]


class _TensorType(type):
    dtype: torch.dtype
    on_cpu: type

    def __call__(cls, *args: Any, device: Any = None) -> torch.Tensor:
        if len(args) == 1 and isinstance(args[0], torch.Tensor):
            return args[0].to("npu" if device is None else device, cls.dtype)
        return cls.on_cpu(*args).npu(device)

    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, torch.Tensor) and value.device.type == "npu" and value.dtype == cls.dtype


def _like(on_cpu: Any) -> _TensorType:
    # Tensor.type looks a class up by its name, so the name is the qualified one.
    members = {"dtype": on_cpu.dtype, "on_cpu": on_cpu, "layout": torch.strided, "is_npu": True}
    return _TensorType(f"torch.npu.{on_cpu.__name__}", (), members)


BFloat16Tensor = _like(torch.BFloat16Tensor)  # type: ignore[attr-defined]
BoolTensor = _like(torch.BoolTensor)
ByteTensor = _like(torch.ByteTensor)
CharTensor = _like(torch.CharTensor)
DoubleTensor = _like(torch.DoubleTensor)
FloatTensor = _like(torch.FloatTensor)
HalfTensor = _like(torch.HalfTensor)
IntTensor = _like(torch.IntTensor)
LongTensor = _like(torch.LongTensor)
ShortTensor = _like(torch.ShortTensor)
