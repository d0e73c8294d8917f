"""Ascend's memory formats. Shapes and values do not depend on them, so each is a tag on the storage."""

import enum
from typing import Any

import torch
from torch import Tensor
from torch._subclasses.functional_tensor import FunctionalTensor

from torch_npu._operators.dtypes import dtype_of
from torch_npu._operators.registry import composite, kernel


class Format(enum.IntEnum):
    UNDEFINED = -1
    NCHW = 0
    NHWC = 1
    ND = 2
    NC1HWC0 = 3
    FRACTAL_Z = 4
    NC1HWC0_C04 = 12
    HWCN = 16
    NDHWC = 27
    FRACTAL_NZ = 29
    NCDHW = 30
    NDC1HWC0 = 32
    FRACTAL_Z_3D = 33
    NC = 35
    NCL = 47
    FRACTAL_NZ_C0_16 = 50
    FRACTAL_NZ_C0_32 = 51
    FRACTAL_NZ_C0_2 = 52
    FRACTAL_NZ_C0_4 = 53
    FRACTAL_NZ_C0_8 = 54


def _has_real_storage(tensor: Tensor) -> bool:
    return tensor.device.type == "npu" and not isinstance(
        tensor, torch._subclasses.FakeTensor | FunctionalTensor
    )


def _tag(tensor: Tensor, acl_format: int) -> Tensor:
    if acl_format not in set(Format):
        raise RuntimeError(f"{acl_format} is not an Ascend format; see torch_npu.Format")
    if _has_real_storage(tensor):
        torch.ops.foothill_bridge.set_format_tag(tensor, acl_format)
    return tensor


@kernel("(Tensor self) -> int")
def get_npu_format(self: Tensor) -> Format:
    """The tensor's format: the last one that it was cast to, or else the plain one for its rank."""
    tag = torch.ops.foothill_bridge.format_tag(self) if _has_real_storage(self) else Format.UNDEFINED
    if tag == Format.UNDEFINED:
        return {4: Format.NCHW, 5: Format.NCDHW}.get(self.dim(), Format.ND)
    return Format(tag)


_CAST_OPTIONS = "*, int? customize_dtype=None, int? input_dtype=None"


def _check_cast_options(tensor: Tensor, options: dict[str, int]) -> None:
    """They choose the size of the card's tiles, which a tag does not have. An int32 tensor may hold int4."""
    for name, number in options.items():
        dtype_of(
            name, number, tensor.dtype, torch.float16, torch.bfloat16, torch.int8, torch.int32, torch.quint4x2
        )


@kernel(f"(Tensor self, int acl_format, {_CAST_OPTIONS}) -> Tensor", backward=lambda gradient: gradient)
def npu_format_cast(self: Tensor, acl_format: int, **options: int) -> Tensor:
    """A copy of the tensor in another format, with the same shape and values."""
    _check_cast_options(self, options)
    return _tag(self.clone(), acl_format)


@kernel(f"(Tensor(a!) self, int acl_format, {_CAST_OPTIONS}) -> Tensor(a!)")
def npu_format_cast_(self: Tensor, acl_format: int, **options: int) -> Tensor:
    """Changes the tensor's format in place."""
    _check_cast_options(self, options)
    return _tag(self, acl_format)


@composite(
    "(int[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, "
    "bool? pin_memory=None, int acl_format=2) -> Tensor"
)
def empty_with_format(
    size: list[int], *, device: torch.device | None = None, acl_format: int = Format.ND, **options: Any
) -> Tensor:
    """torch.empty on an npu, with a format."""
    return _tag(torch.empty(size, device=device or "npu", **options), acl_format)


def keep_format_in_deep_copies() -> None:
    copy = torch.UntypedStorage.__deepcopy__

    def copy_with_format(self: torch.UntypedStorage, memo: Any) -> Any:
        result = copy(self, memo)
        if self.device.type == "npu":
            source, target = (
                torch.empty(0, dtype=torch.uint8, device=self.device).set_(storage)
                for storage in (self, result)
            )
            torch.ops.foothill_bridge.set_format_tag(target, torch.ops.foothill_bridge.format_tag(source))
        return result

    torch.UntypedStorage.__deepcopy__ = copy_with_format  # type: ignore[method-assign,assignment]
