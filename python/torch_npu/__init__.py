"""Foothill's torch_npu: PyTorch's "npu" device, computed on the CPU. Not affiliated with Huawei."""

import re
from typing import Any

import torch

from torch_npu import _startup, npu, optim
from torch_npu._operators import activations, attention, kernels  # noqa: F401
from torch_npu._operators.formats import Format
from torch_npu._operators.registry import PUBLIC_OPERATORS

__version__ = re.split(r"[^\d.]", torch.__version__)[0].rstrip(".")
__all__ = ["Format", "npu", "optim"]

__all__ += list(PUBLIC_OPERATORS)
globals().update(PUBLIC_OPERATORS)


def __getattr__(name: str) -> Any:
    operators = ", ".join(sorted(PUBLIC_OPERATORS))
    raise AttributeError(f"Foothill's torch_npu has no attribute {name!r}. Its operators are {operators}.")


_startup.start()
