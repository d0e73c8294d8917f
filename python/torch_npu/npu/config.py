"""Switches that tune the card. Scripts may set them; no result here depends on them."""

import contextlib
import types
from collections.abc import Iterator

__all__ = [
    "aclnn",
    "are_compatible_impl_enabled",
    "conv",
    "is_jit_compile_false",
    "matmul",
    "set_compile_mode",
    "set_op_timeout_ms",
    "set_option",
    "use_compatible_impl",
]

allow_internal_format = False

_jit_compile = False
_uses_compatible_impl = False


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
