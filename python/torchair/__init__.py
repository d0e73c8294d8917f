"""Foothill's torchair.

There is no graph engine to tune, so its backend is torch.compile's usual one for the npu.
"""

from collections.abc import Callable
from typing import Any

from torch_npu._compile import backend
from torchair import ge
from torchair.configs.compiler_config import CompilerConfig

__all__ = ["CompilerConfig", "ge", "get_npu_backend", "register_fx_node_ge_converter"]


def get_npu_backend(*, compiler_config: CompilerConfig | None = None) -> Callable[..., Any]:
    return backend


def register_fx_node_ge_converter(op: object) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """A decorator that changes nothing: the compiled graph calls `op` itself."""
    return lambda converter: converter
