"""Foothill's torch_npu: PyTorch's "npu" device, computed on the CPU. Not affiliated with Huawei."""

import re
from typing import Any

import torch

from torch_npu import _C, _startup, distributed, multiprocessing, npu, op_plugin, optim, profiler, utils  # noqa: F401
from torch_npu._operators import (  # noqa: F401
    activations,
    attention,
    batch_norms,
    caches,
    dtypes,
    gating,
    inference_attention,
    inspection,
    norms,
    products,
    rotary,
    routing,
    sampling,
    storage,
)
from torch_npu._operators.formats import Format
from torch_npu._operators.registry import PUBLIC_OPERATORS

__version__ = re.split(r"[^\d.]", torch.__version__)[0].rstrip(".")
__all__ = ["Format", "npu", "optim", "profiler", "utils"]

__all__ += [name for name in PUBLIC_OPERATORS if not name.startswith("_")]
globals().update(PUBLIC_OPERATORS, **dtypes.NUMBERS)


def __getattr__(name: str) -> Any:
    operators = ", ".join(sorted(PUBLIC_OPERATORS))
    raise AttributeError(f"Foothill's torch_npu has no attribute {name!r}. Its operators are {operators}.")


_startup.start()
