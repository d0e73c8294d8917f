"""Foothill's torchair.

There is no graph engine to tune, so its backend is torch.compile's usual one for the npu.
"""

from collections.abc import Callable
from typing import Any

from torch_npu._compile import backend
from torchair.configs.compiler_config import CompilerConfig

__all__ = ["CompilerConfig", "get_npu_backend"]


def get_npu_backend(*, compiler_config: CompilerConfig | None = None) -> Callable[..., Any]:
    return backend
