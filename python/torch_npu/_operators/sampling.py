"""Choosing the next token."""

import math

import torch
from torch import Tensor

from torch_npu._operators import aclnn
from torch_npu._operators.dtypes import FLOATS
from torch_npu._operators.refusals import (
    require,
    require_dtype,
    require_rank,
    require_shape,
)
from torch_npu._operators.registry import kernel


@kernel("(Tensor logits, Tensor? p=None, Tensor? k=None) -> Tensor")
def npu_top_k_top_p(logits: Tensor, p: Tensor | None = None, k: Tensor | None = None) -> Tensor:
    """The logits (B, V), with -inf for those below the k-th largest, and then for the least likely up to a
    share of `1 - p`.
    """
    require_rank("logits", logits, 2)
    require_dtype("logits", logits, *FLOATS)
    require_dtype("p", p, logits.dtype)
    require_dtype("k", k, torch.int32)
    require(p is not None or k is not None, "p and k are both None")
    for name, given in (("p", p), ("k", k)):
        require_shape(name, given, logits.shape[:1])
    ascending, order = logits.sort(stable=True)
    if k is not None:
        width = logits.shape[1]
        if aclnn.has_values(k):
            require((k > 0).all(), "k has an entry below 1")
        ascending.masked_fill_(
            ascending < ascending.gather(1, width - k[:, None].long().clamp(max=width)), -math.inf
        )
    if p is not None:
        is_dropped = ascending.softmax(1, dtype=torch.float32).cumsum(1) <= 1 - p[:, None].float()
        is_dropped[:, -1:] = False
        ascending.masked_fill_(is_dropped, -math.inf)
    return logits.new_empty(logits.shape).scatter_(1, order, ascending)
