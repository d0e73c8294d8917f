"""Switches that tune the card. Scripts may set them; no result here depends on them."""

import contextlib
import types
from collections.abc import Iterator

import torch

from torch_npu.npu._devices import get_device_properties

__all__ = [
    "aclnn",
    "are_compatible_impl_enabled",
    "conv",
    "current_blas_handle",
    "get_device_limit",
    "is_jit_compile_false",
    "matmul",
    "preferred_linalg_library",
    "set_compile_mode",
    "set_device_limit",
    "set_op_timeout_ms",
    "set_option",
    "use_compatible_impl",
]

allow_internal_format = False

_jit_compile = False
_uses_compatible_impl = False
_core_limits: dict[int, dict[str, int]] = {}


class _Convolutions:
    allow_hf32 = True

    @contextlib.contextmanager
    def flags(self, allow_hf32: bool = True) -> Iterator[None]:
        before, self.allow_hf32 = self.allow_hf32, allow_hf32
        try:
            yield
        finally:
            self.allow_hf32 = before

    def version(self) -> None:
        """The card reports none either."""


aclnn = conv = _Convolutions()
matmul = types.SimpleNamespace(
    allow_hf32=False, allow_tf32=False, allow_bf16_reduced_precision_reduction=False
)


def set_compile_mode(jit_compile: bool = False) -> None:
    global _jit_compile
    _jit_compile = jit_compile


def is_jit_compile_false() -> bool:
    return not _jit_compile


def use_compatible_impl(is_enable: bool) -> None:
    """On the card, this chooses kernels that round as the GPU's do."""
    global _uses_compatible_impl
    _uses_compatible_impl = is_enable


def are_compatible_impl_enabled() -> bool:
    return _uses_compatible_impl


def set_op_timeout_ms(timeout: int) -> None:
    """On the card, this limits the time of one operator."""
    if timeout < 0:
        raise OverflowError("can't convert negative value to unsigned int")
    if timeout >= 2**32:
        raise RuntimeError("Overflow when unpacking unsigned int")


def set_option(option: dict[str, str]) -> None:
    """On the card, this passes options to the operator compiler."""


def get_device_limit(device: int) -> dict[str, int]:
    """How many cores of each kind an operator may use."""
    if not isinstance(device, int) or isinstance(device, bool):
        raise TypeError(f"device must be an int, but got {device!r}")
    chip = get_device_properties(device)
    return {name: getattr(chip, name) for name in ("cube_core_num", "vector_core_num")} | _core_limits.get(
        device, {}
    )


def set_device_limit(device: int, cube_num: int = -1, vector_num: int = -1) -> None:
    """-1 leaves a limit as it is."""
    limits = zip(get_device_limit(device).items(), (cube_num, vector_num), strict=True)
    _core_limits[device] = {name: old if new == -1 else new for (name, old), new in limits}


def preferred_linalg_library(backend: object = None) -> torch._C._LinalgBackend:
    """The card has only one."""
    return torch._C._LinalgBackend.Default


def current_blas_handle() -> None:
    """The card has none either."""
