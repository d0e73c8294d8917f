"""Switches that tune the card. Scripts may set them; no result here depends on them."""

allow_internal_format = False

_jit_compile = False


def set_compile_mode(jit_compile: bool = False) -> None:
    global _jit_compile
    _jit_compile = jit_compile


def is_jit_compile_false() -> bool:
    return not _jit_compile


def use_compatible_impl(is_enable: bool) -> None:
    """On the card, this chooses kernels that round as the GPU's do."""


def set_option(option: dict[str, str]) -> None:
    """On the card, this passes options to the operator compiler."""
