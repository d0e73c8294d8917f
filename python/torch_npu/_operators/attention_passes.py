"""The two kernels behind npu_fusion_attention.

They take only tensors that the C operators can, and return only tensors.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from torch_npu._operators import aclnn
from torch_npu._operators.registry import kernel, no_second_derivative

_STATISTIC_COPIES = 8  # the card repeats each row's statistic to fill a vector


class Options(NamedTuple):
    """What both passes take after their tensors. `position` has the dropout's seed and offset."""

    atten_mask: Tensor | None
    dropout_mask: Tensor | None
    position: Tensor | None
    head_num: int
    layout: str
    scale: float
    keep_prob: float
    pre_tokens: int
    next_tokens: int
    inner_precise: int
    query_ends: list[int] | None
    key_ends: list[int] | None
    sparse_mode: int
    softmax_layout: str

    def lengths_to_layout(self) -> tuple[Any, ...]:
        """A run of arguments that the two C operators share."""
        lengths = None, self.query_ends, self.key_ends, None, None
        return (
            *lengths,
            self.scale,
            self.keep_prob,
            self.pre_tokens,
            self.next_tokens,
            self.head_num,
            self.layout,
        )

    def seed_and_offset(self) -> list[int]:
        return (
            self.position.tolist()
            if self.position is not None and aclnn.has_values(self.position)
            else [0, 0]
        )

    def size(self, tensor: Tensor, letter: str) -> int:
        return tensor.shape[self.layout.index(letter)]


_INPUTS = "Tensor query, Tensor key, Tensor value, Tensor? pse, Tensor? sink"
_OPTIONS = (
    "Tensor? atten_mask, Tensor? dropout_mask, Tensor? position, int head_num, str layout, float scale, "
    "float keep_prob, int pre_tokens, int next_tokens, int inner_precise, int[]? query_ends, "
    "int[]? key_ends, int sparse_mode, str softmax_layout"
)


@kernel(
    f"({_INPUTS}, Tensor dy, Tensor out, Tensor maxima, Tensor sums, bool wants_dpse, {_OPTIONS}) "
    "-> (Tensor, Tensor, Tensor, Tensor, Tensor)",
    backward=no_second_derivative,
    takes_cpu=True,
)
def _inner_attention_gradients(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    pse: Tensor | None,
    sink: Tensor | None,
    dy: Tensor,
    out: Tensor,
    maxima: Tensor,
    sums: Tensor,
    wants_dpse: bool,
    *rest: Any,
) -> tuple[Tensor, ...]:
    options = Options(*rest)
    gradients = [tensor.new_empty(tensor.shape) for tensor in (query, key, value)]
    dpse, dsink = query.new_empty(0), query.new_empty(0 if sink is None else sink.shape, dtype=torch.float32)
    if pse is not None and wants_dpse:
        sequences = len(options.query_ends) if options.query_ends else options.size(query, "B")
        dpse = query.new_empty(sequences, options.head_num, *pse.shape[2:], dtype=torch.float32)
    aclnn.FlashAttentionScoreGradV4(
        query, key, value, dy, pse, options.dropout_mask, None, options.atten_mask, maxima, sums, None, out,
        sink, *[None] * 7, *options.lengths_to_layout(), options.softmax_layout, options.inner_precise,
        options.sparse_mode, 1, *options.seed_and_offset(), 0, *gradients, None, None, dpse, dsink,
    )  # fmt: skip
    return (
        *gradients,
        dpse.sum_to_size(pse.shape).to(pse.dtype) if pse is not None and wants_dpse else dpse,
        dsink,
    )


def _differentiate(
    dy: Tensor, result0: Tensor, result1: Tensor, result2: Tensor, needs: set[str], **inputs: Any
) -> tuple[Tensor, ...]:
    tensors = (inputs.pop(name) for name in ("query", "key", "value", "pse", "sink"))
    return _inner_attention_gradients(
        *tensors, dy, result0, result1, result2, "pse" in needs, *Options(**inputs)
    )


@kernel(f"({_INPUTS}, {_OPTIONS}) -> (Tensor, Tensor, Tensor)", backward=_differentiate, takes_cpu=True)
def _inner_npu_fusion_attention(
    query: Tensor, key: Tensor, value: Tensor, pse: Tensor | None, sink: Tensor | None, *rest: Any
) -> tuple[Tensor, ...]:
    options = Options(*rest)
    width = value.shape[-1] * query.shape[-1] // torch.sym_max(key.shape[-1], 1)
    if options.layout == "TND":
        rows = query.shape[:2]
    else:
        rows = torch.Size((options.size(query, "B"), options.head_num, options.size(query, "S")))
    out, statistics = (
        query.new_empty(*query.shape[:-1], width),
        [query.new_empty(*rows, _STATISTIC_COPIES, dtype=torch.float32) for _ in range(2)],
    )
    aclnn.FlashAttentionScoreV4(
        query, key, value, pse, options.dropout_mask, None, options.atten_mask, *[None] * 5, sink,
        *options.lengths_to_layout(), options.inner_precise, options.sparse_mode, 0, 1,
        options.softmax_layout, *options.seed_and_offset(), *statistics, None, out,
    )  # fmt: skip
    return out, *statistics
