"""Foothill's operators for ordinary CPU tensors, with autograd and under torch.compile.

Importing this adds no device to PyTorch. The functions take npu tensors too.
"""

import torch

from foothill.torch._functional import (
    ada_layer_norm,
    batch_norm_reduce,
    dequant_bias,
    dynamic_quant,
    rms_norm,
    rrelu,
)
from foothill.torch._modules import AdaLayerNorm

__all__ = [
    "AdaLayerNorm",
    "ada_layer_norm",
    "batch_norm_reduce",
    "dequant_bias",
    "dynamic_quant",
    "empty_cache",
    "rms_norm",
    "rrelu",
]


def empty_cache() -> None:
    """Returns the memory that is kept for reuse by later results (at most 512 MiB) to the system."""
    torch.ops.foothill_bridge.release_idle_blocks()
