"""The servers' forms of moving tokens to their experts and back. permutation.py explains slots and places."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from torch_npu._operators.dtypes import FLOATS
from torch_npu._operators.permutation import npu_moe_token_permute, npu_moe_token_unpermute
from torch_npu._operators.quantization import quantize_rows, round_to
from torch_npu._operators.refusals import (
    ArgumentError,
    refuse,
    require,
    require_dtype,
    require_one_of,
    require_rank,
    require_shape,
)
from torch_npu._operators.registry import kernel

_BEYOND_EVERY_EXPERT = 1 << 32


def _inverse(places: Tensor) -> Tensor:
    numbers = torch.arange(places.shape[0], dtype=places.dtype, device=places.device)
    return torch.empty_like(places).scatter_(0, places.long(), numbers)


def _check_tokens(x: Tensor, expert_idx: Tensor) -> None:
    require_rank("x", x, 2)
    require_rank("expert_idx", expert_idx, 2)
    require_dtype("expert_idx", expert_idx, torch.int32)
    require_shape("expert_idx", expert_idx, (x.shape[0], expert_idx.shape[1]))


def _count(numbers: Tensor, length: int) -> Tensor:
    """How often each number below `length` occurs. Others may be anything."""
    bins = numbers.long().masked_fill((numbers < 0) | (numbers >= length), length)
    return bins.new_zeros(length + 1).scatter_add_(0, bins, torch.ones_like(bins))[:length].clone()


def _report_counts(counts: Tensor, form: int, first_expert: int, expert_num: int) -> Tensor:
    if form < 2:
        return counts if form else counts.cumsum(0)
    busy_first = (counts == 0).argsort(stable=True)
    pairs = torch.stack((busy_first + first_expert, counts[busy_first]), 1) * (counts[busy_first, None] > 0)
    return torch.cat((pairs, pairs.new_zeros(expert_num - counts.shape[0], 2)))


def _quantize_rows(
    rows: Tensor,
    tokens: Tensor,
    experts: Tensor,
    expert_count: int,
    token_count: int,
    mode: int,
    scale: Tensor | None,
    offset: Tensor | None,
) -> tuple[Tensor, Tensor]:
    """Returns the rows and their scales. `tokens` and `experts` are each row's."""
    require_dtype("scale", scale, torch.float32)
    require(mode == 0 or offset is None, f"offset is given, but quant_mode is {mode}")
    unset = rows.new_zeros(rows.shape[0], dtype=torch.float32)
    if token_count == 0:
        return rows if mode == -1 else rows.to(torch.int8), unset
    if mode == -1:
        require_shape("scale", scale, (token_count,))
        return rows, unset if scale is None else scale[tokens]
    require(rows.is_floating_point(), f"quant_mode is {mode}, but x is int8 already")
    if mode == 0:
        if scale is None or offset is None:
            raise ArgumentError("quant_mode is 0, which needs scale and offset")
        require_shape("scale", scale, (1,))
        require_shape("offset", offset, (1,))
        return round_to(rows.float() * scale + offset, torch.int8), unset
    require_shape("scale", scale, (1, rows.shape[1]), (expert_count, rows.shape[1]))
    return quantize_rows(rows if scale is None else rows * scale[experts.clamp(0, scale.shape[0] - 1)])


@kernel(
    "(Tensor x, Tensor expert_idx, *, Tensor? scale=None, Tensor? offset=None, int active_num=-1, "
    "int expert_capacity=-1, int expert_num=-1, int drop_pad_mode=0, int expert_tokens_num_type=0, "
    "bool expert_tokens_num_flag=False, int quant_mode=-1, int[2] active_expert_range=[], "
    "int row_idx_type=0, int? x_dtype=None) -> (Tensor, Tensor, Tensor, Tensor)",
    c_names={"tokens": "x"},
)
def npu_moe_init_routing_v2(
    x: Tensor,
    expert_idx: Tensor,
    *,
    scale: Tensor | None = None,
    offset: Tensor | None = None,
    active_num: int = -1,
    expert_capacity: int = -1,
    expert_num: int = -1,
    drop_pad_mode: int = 0,
    expert_tokens_num_type: int = 0,
    expert_tokens_num_flag: bool = False,
    quant_mode: int = -1,
    active_expert_range: Sequence[int] = (),
    row_idx_type: int = 0,
    **unsupported: Any,
) -> tuple[Tensor, ...]:
    """Sorts the slots whose experts lie in `active_expert_range`, by default all of `expert_num`.

    Args:
        drop_pad_mode: With 1, each expert has `expert_capacity` rows, padded with zeros.
        quant_mode: -1 none, and `scale` goes along with its tokens; 0 int8 by `scale` and `offset`; 1 as
            npu_dynamic_quant.

    Returns:
        The rows. Each slot's place, or -1; for `row_idx_type` 1 each place's slot. The experts' running
        totals, counts or (expert, count) pairs, by `expert_tokens_num_type`. The rows' scales.
    """
    refuse(**unsupported)
    _check_tokens(x, expert_idx)
    require_one_of("quant_mode", quant_mode, -1, 0, 1)
    require_one_of("drop_pad_mode", drop_pad_mode, 0, 1)
    require_one_of("row_idx_type", row_idx_type, *((0,) if drop_pad_mode else (0, 1)))
    require_one_of("expert_tokens_num_type", expert_tokens_num_type, 0, 1, 2)
    require(
        expert_num > 0 or not (expert_tokens_num_flag or drop_pad_mode),
        f"expert_num is {expert_num}, but must be positive",
    )
    last = expert_num if expert_num > 0 else _BEYOND_EVERY_EXPERT
    start, end = active_expert_range or (0, last)
    require(
        0 <= start < end <= last,
        f"active_expert_range is {list(active_expert_range)}, but expert_num is {expert_num}",
    )
    require(
        expert_capacity > 0 or not drop_pad_mode,
        f"expert_capacity is {expert_capacity}, but drop_pad_mode is 1",
    )
    expert_count = 0 if end == _BEYOND_EVERY_EXPERT else end - start

    experts = expert_idx.long() - start
    is_active = ((experts >= 0) & (experts < end - start)).flatten()
    keys = torch.where(experts < 0, experts + 2 * _BEYOND_EVERY_EXPERT, experts)
    rows, places = npu_moe_token_permute(x, keys, 0 if drop_pad_mode else max(active_num, 0))
    order, experts = _inverse(places), experts.flatten()
    slots = order[: rows.shape[0]]
    rows, scales = _quantize_rows(
        rows,
        slots // expert_idx.shape[1],
        experts[slots],
        expert_count,
        x.shape[0],
        quant_mode,
        scale,
        offset,
    )
    counts = _count(experts, expert_count)
    if drop_pad_mode:
        ranks = places - (counts.cumsum(0) - counts)[experts.clamp(0, expert_count - 1)]
        is_active &= ranks < expert_capacity
        places, spare = ((experts + start) * expert_capacity + ranks).int(), expert_num * expert_capacity
        targets = places.masked_fill(~is_active, spare)[order].long()
        rows, scales = (
            t.new_zeros(spare + 1, *t.shape[1:]).index_copy_(0, targets, t)[:spare] for t in (rows, scales)
        )
        rows = rows.unflatten(0, (expert_num, expert_capacity))
    if expert_tokens_num_flag:
        counts = _report_counts(counts, expert_tokens_num_type, start, expert_num)
    return rows, order if row_idx_type else places.masked_fill(~is_active, -1), counts, scales


@kernel("(Tensor x, Tensor row_idx, Tensor expert_idx, int active_num) -> (Tensor, Tensor, Tensor)")
def npu_moe_init_routing(
    x: Tensor, row_idx: Tensor, expert_idx: Tensor, active_num: int
) -> tuple[Tensor, ...]:
    """Returns the sorted rows of the first `active_num` tokens' worth, the place of each entry of `row_idx`,
    and the sorted experts.
    """
    _check_tokens(x, expert_idx)
    require_dtype("row_idx", row_idx, torch.int32)
    require_shape("row_idx", row_idx, expert_idx.shape)
    require(active_num >= 0, f"active_num is {active_num}, but must not be negative")
    experts, order = expert_idx.flatten().sort(stable=True)
    sources = row_idx.flatten()[order]
    kept = torch.sym_min(x.shape[0], active_num) * expert_idx.shape[1]
    return x.index_select(0, sources[:kept] % x.shape[0]), _inverse(sources), experts


@kernel("(Tensor sorted_expert_for_source_row, int num_expert) -> Tensor")
def npu_moe_compute_expert_tokens(sorted_expert_for_source_row: Tensor, num_expert: int) -> Tensor:
    """Where each expert's rows end, in int32."""
    require_rank("sorted_expert_for_source_row", sorted_expert_for_source_row, 1)
    require_dtype("sorted_expert_for_source_row", sorted_expert_for_source_row, torch.int32)
    require(num_expert > 0, f"num_expert is {num_expert}, but must be positive")
    return _count(sorted_expert_for_source_row.clamp(min=0), num_expert).cumsum(0, dtype=torch.int32)


@kernel(
    "(Tensor expanded_permuted_rows, Tensor? skip1, Tensor? skip2, Tensor? bias, Tensor? scales, "
    "Tensor expanded_src_to_dst_row, Tensor? export_for_source_row, int? drop_pad_mode=0, int? k=1) "
    "-> Tensor",
    c_names={
        "permutedTokens": "expanded_permuted_rows",
        "sortedIndices": "expanded_src_to_dst_row",
        "probs": "scales",
    },
)
def npu_moe_finalize_routing(
    expanded_permuted_rows: Tensor,
    skip1: Tensor | None,
    skip2: Tensor | None,
    bias: Tensor | None,
    scales: Tensor | None,
    expanded_src_to_dst_row: Tensor,
    export_for_source_row: Tensor | None,
    drop_pad_mode: int | None = 0,
    k: int | None = 1,
) -> Tensor:
    """`skip1 + skip2 + sum(scales * (row + bias[expert]))`, over each token's rows.

    The places come choice by choice in modes 0 and 1, and token by token in 2 and 3. In 1 and 3 the rows are
    (experts, capacity, H).
    """
    rows, places, mode = expanded_permuted_rows, expanded_src_to_dst_row, drop_pad_mode or 0
    require_one_of("drop_pad_mode", mode, 0, 1, 2, 3)
    require_rank("expanded_permuted_rows", rows, 2 + mode % 2)
    require_dtype("expanded_permuted_rows", rows, *FLOATS)
    each = (k or 1) if scales is None else scales.shape[-1]
    require(
        each > 0 and places.numel() % each == 0,
        f"expanded_src_to_dst_row has {places.numel()} places, but k or scales gives each token {each}",
    )
    tokens = places.numel() // each
    require_shape("scales", scales, (tokens, each))
    weights = rows.new_ones(tokens, each) if scales is None else scales
    places = (places.reshape(each, tokens).T if mode < 2 else places).flatten()
    if skip1 is None and skip2 is None and bias is None:
        return npu_moe_token_unpermute(rows.flatten(0, -2), places, weights)

    total = npu_moe_token_unpermute(rows.flatten(0, -2).float(), places, weights)
    if bias is not None:
        if export_for_source_row is None:
            raise ArgumentError("bias is given, but export_for_source_row is None")
        require_shape("bias", bias, (bias.shape[0], total.shape[1]))
        require_shape("export_for_source_row", export_for_source_row, (tokens, each))
        total += (bias[export_for_source_row].float() * weights[..., None]).sum(1)
    for name, skip in (("skip1", skip1), ("skip2", skip2)):
        require_shape(name, skip, total.shape)
        if skip is not None:
            total += skip
    return total.to(rows.dtype)
