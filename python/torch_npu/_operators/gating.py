"""Choosing each token's experts."""

import math
from typing import Any

import torch
from torch import Tensor

from torch_npu._operators.dtypes import FLOATS
from torch_npu._operators.refusals import (
    refuse,
    require,
    require_dtype,
    require_one_of,
    require_rank,
    require_shape,
)
from torch_npu._operators.registry import composite, kernel


def _largest(scores: Tensor, k: int) -> Tensor:
    """Their positions, in descending order. Unlike topk's, ties go to the lower."""
    return scores.sort(descending=True, stable=True).indices[..., :k].contiguous()


def _check_k(k: int, experts: int) -> None:
    require(1 <= k <= experts, f"k is {k}, but must be from 1 to the {experts} experts to choose from")


@kernel("(Tensor x, Tensor? finished=None, int k=1) -> (Tensor, Tensor, Tensor)")
def npu_moe_gating_top_k_softmax(x: Tensor, finished: Tensor | None = None, k: int = 1) -> tuple[Tensor, ...]:
    """The k largest of `softmax(x)`, their int32 experts, and `row_idx[t, j] = j * T + t`.

    Where `finished` is true, the experts are one beyond the last.
    """
    require_rank("x", x, 2, 3)
    require_dtype("x", x, *FLOATS)
    require_dtype("finished", finished, torch.bool)
    require_shape("finished", finished, x.shape[:-1])
    _check_k(k, x.shape[-1])
    shares = x.softmax(-1, dtype=torch.float32)
    experts = _largest(shares, k)
    weights = shares.gather(-1, experts).to(x.dtype)
    if finished is not None:
        experts.masked_fill_(finished[..., None], x.shape[-1])
    rows = torch.arange(experts.numel(), dtype=torch.int32, device=x.device).view(k, *x.shape[:-1])
    return weights, experts.int(), rows.movedim(0, -1).contiguous()


def _within_best_groups(scores: Tensor, group_count: int, k_group: int, sums_two: bool) -> Tensor:
    groups = scores.unflatten(1, (group_count, -1))
    best = _largest(groups.topk(2).values.sum(-1) if sums_two else groups.amax(-1), k_group)
    is_dropped = torch.ones_like(groups[..., 0], dtype=torch.bool).scatter(1, best, False)
    return groups.masked_fill(is_dropped[..., None], -math.inf).flatten(1)


@composite(
    "(Tensor x, int k, *, Tensor? bias=None, Tensor? input_ids=None, Tensor? tid2eid=None, int k_group=1, "
    "int group_count=1, int group_select_mode=0, int renorm=0, int norm_type=0, bool out_flag=False, "
    "float routed_scaling_factor=1.0, float eps=1e-20) -> (Tensor, Tensor, Tensor)"
)
def npu_moe_gating_top_k(
    x: Tensor,
    k: int,
    *,
    bias: Tensor | None = None,
    k_group: int = 1,
    group_count: int = 1,
    group_select_mode: int = 0,
    renorm: int = 0,
    norm_type: int = 0,
    out_flag: bool = False,
    routed_scaling_factor: float = 1.0,
    eps: float = 1e-20,
    **unsupported: Any,
) -> tuple[Tensor, ...]:
    """Chooses k experts by `p + bias`, from the best `k_group` of `group_count` groups. p is `softmax(x)`, or
    `sigmoid(x)` for `norm_type` 1.

    A group scores its largest, or for `group_select_mode` 1 the sum of its two largest.

    Returns:
        The chosen p, times the factor; for sigmoid or with `renorm` they first sum to 1. Their int32 experts.
        All of p in float32, which is defined only with `out_flag`.
    """
    refuse(**unsupported)
    require(not x.is_cpu, "x is on the CPU, but must be on an npu")
    require_rank("x", x, 2)
    require_dtype("x", x, *FLOATS)
    require_dtype("bias", bias, x.dtype)
    require_shape("bias", bias, x.shape[1:])
    for name, mode in (
        ("group_select_mode", group_select_mode),
        ("renorm", renorm),
        ("norm_type", norm_type),
    ):
        require_one_of(name, mode, 0, 1)
    require(
        group_count > 0 and x.shape[1] % group_count == 0,
        f"group_count is {group_count}, but must divide the {x.shape[1]} experts",
    )
    require(
        1 <= k_group <= group_count, f"k_group is {k_group}, but must be from 1 to group_count, {group_count}"
    )
    group_size = x.shape[1] // group_count
    require(group_size > group_select_mode, "group_select_mode is 1, but a group has only one expert")
    _check_k(k, k_group * group_size)

    shares = x.float().sigmoid() if norm_type else x.softmax(1, dtype=torch.float32)
    scores = (shares if bias is None else shares + bias).detach()
    if k_group < group_count:
        scores = _within_best_groups(scores, group_count, k_group, group_select_mode == 1)
    experts = _largest(scores, k)
    weights = shares.gather(1, experts)
    if norm_type or renorm:
        weights = weights / (weights.sum(1, keepdim=True) + eps)
    return (weights * routed_scaling_factor).to(x.dtype), experts.int(), shares.detach()
