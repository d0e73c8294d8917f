"""Ascend's memory formats. Shapes and values do not depend on them, so each is a tag on the storage."""

import enum

import torch
from torch import Tensor

from torch_npu._operators.registry import kernel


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


def _has_real_storage(tensor: Tensor) -> bool:
    return tensor.device.type == "npu" and not isinstance(tensor, torch._subclasses.FakeTensor)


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


@kernel("(Tensor self, int acl_format) -> Tensor")
def npu_format_cast(self: Tensor, acl_format: int) -> Tensor:
    """A copy of the tensor in another format, with the same shape and values."""
    return _tag(self.clone(), acl_format)


torch.library.register_autograd("npu::npu_format_cast", lambda _context, grad: (grad, None))


@kernel("(Tensor(a!) self, int acl_format) -> Tensor(a!)")
def npu_format_cast_(self: Tensor, acl_format: int) -> Tensor:
    """Changes the tensor's format in place."""
    return _tag(self, acl_format)
