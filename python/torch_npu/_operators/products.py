"""Matrix products: quantised, grouped and permuted."""

import itertools
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from torch_npu._operators import aclnn
from torch_npu._operators.dtypes import FLOATS, dtype_of
from torch_npu._operators.quantization import npu_trans_quant_param
from torch_npu._operators.refusals import (
    refuse,
    require,
    require_dtype,
    require_one_of,
    require_rank,
    require_shape,
)
from torch_npu._operators.registry import kernel


def _depth_of(x: Tensor) -> int:
    return x.shape[-1] * (8 if x.dtype == torch.int32 else 1)


def _columns_of(weight: Tensor, depth: int) -> int:
    """An int32 weight packs eight int4 along its columns or, if it is a transposed view, along its rows."""
    return weight.shape[-1] * (8 if weight.dtype == torch.int32 and weight.shape[-2] == depth else 1)


def _check_float_bias(bias: Tensor | None, x: Tensor) -> None:
    require_dtype("bias", bias, torch.float32 if x.dtype == torch.bfloat16 else x.dtype)


@kernel(
    "(Tensor x1, Tensor x2, Tensor scale, *, Tensor? offset=None, Tensor? pertoken_scale=None, "
    "Tensor? bias=None, int? output_dtype=None, int? x1_dtype=None, int? x2_dtype=None, "
    "int? pertoken_scale_dtype=None, int? scale_dtype=None, int[]? group_sizes=None, Tensor? y_scale=None) "
    "-> Tensor",
    c_names={
        "x1Scale": "pertoken_scale",
        "x2Scale": "scale",
        "x2Offset": "offset",
        "out": "the result (output_dtype)",
    },
)
def npu_quant_matmul(
    x1: Tensor,
    x2: Tensor,
    scale: Tensor,
    *,
    offset: Tensor | None = None,
    pertoken_scale: Tensor | None = None,
    bias: Tensor | None = None,
    output_dtype: int | None = None,
    **unsupported: Any,
) -> Tensor:
    """`(x1 @ x2 + bias) * scale * pertoken_scale + offset`, for int8 or packed int4. A float bias is added
    after scaling.

    For an int8 or float16 result without `pertoken_scale`, a float32 scale first goes through
    npu_trans_quant_param, as on the card.
    """
    refuse(**unsupported)
    dtype = dtype_of("output_dtype", output_dtype, torch.int8, torch.float16, torch.bfloat16, torch.int32)
    for name, operand in (("x1", x1), ("x2", x2)):
        require_rank(name, operand, 2, 3, 4, 5, 6)
    require(offset is None or dtype == torch.int8, f"offset is given, but output_dtype is {dtype}, not int8")
    if dtype in (torch.int8, torch.float16) and pertoken_scale is None and scale.dtype == torch.float32:
        scale, offset = npu_trans_quant_param(scale, offset), None
    batches = torch.broadcast_shapes(x1.shape[:-2], x2.shape[:-2])
    out = x1.new_empty(*batches, x1.shape[-2], _columns_of(x2, _depth_of(x1)), dtype=dtype)
    aclnn.QuantMatmulV5(x1, x2, pertoken_scale, scale, None, None, offset, None, bias, False, False, 0, out)
    return out


@kernel(
    "(Tensor x, Tensor weight, Tensor antiquant_scale, Tensor? antiquant_offset=None, "
    "Tensor? quant_scale=None, Tensor? quant_offset=None, Tensor? bias=None, int antiquant_group_size=0, "
    "int inner_precise=0, int? weight_dtype=None) -> Tensor"
)
def npu_weight_quant_batchmatmul(
    x: Tensor,
    weight: Tensor,
    antiquant_scale: Tensor,
    antiquant_offset: Tensor | None = None,
    quant_scale: Tensor | None = None,
    quant_offset: Tensor | None = None,
    bias: Tensor | None = None,
    antiquant_group_size: int = 0,
    inner_precise: int = 0,
    weight_dtype: int | None = None,
) -> Tensor:
    """`x @ ((weight + antiquant_offset) * antiquant_scale) + bias`, for an int8 or packed int4 weight.

    With `antiquant_group_size`, each run of that many rows of the weight has its own scales. `inner_precise`
    changes no result.
    """
    refuse(quant_scale=quant_scale, quant_offset=quant_offset, weight_dtype=weight_dtype)
    require_one_of("inner_precise", inner_precise, 0, 1)
    require_rank("x", x, 2)
    require_rank("weight", weight, 2)
    _check_float_bias(bias, x)
    out = x.new_empty(x.shape[0], _columns_of(weight, x.shape[1]))
    aclnn.WeightQuantBatchMatmulV2(
        x, weight, antiquant_scale, antiquant_offset, None, None, bias, antiquant_group_size, out
    )
    return out


@kernel(
    "(Tensor input, Tensor weight, *, Tensor? bias=None, Tensor? scale=None, int[]? perm_x1=None, "
    "int[]? perm_x2=None, int[]? perm_y=None, int? batch_split_factor=1) -> Tensor",
    c_names={"self": "input", "mat2": "weight"},
)
def npu_transpose_batchmatmul(
    input: Tensor,
    weight: Tensor,
    *,
    perm_x1: list[int] | None = None,
    perm_x2: list[int] | None = None,
    perm_y: list[int] | None = None,
    batch_split_factor: int | None = 1,
    **unsupported: Any,
) -> Tensor:
    """`bmm(input.permute(perm_x1), weight.permute(perm_x2))` as a contiguous (M, B, N).

    With a `batch_split_factor` f above 1 it is (f, M, B * N / f).
    """
    refuse(**unsupported)
    require_one_of("perm_x1", perm_x1, [0, 1, 2], [1, 0, 2], None)
    require_one_of("perm_x2", perm_x2, [0, 1, 2], [0, 2, 1], None)
    require_one_of("perm_y", perm_y, [1, 0, 2], None)
    require_rank("input", input, 3)
    require_rank("weight", weight, 3)
    require_dtype("input", input, *FLOATS)
    require_dtype("weight", weight, input.dtype)
    left, right = input.permute(perm_x1 or (0, 1, 2)), weight.permute(perm_x2 or (0, 1, 2))
    require_shape("weight, once permuted,", right, (left.shape[0], left.shape[2], right.shape[2]))
    factor = 1 if batch_split_factor is None else batch_split_factor
    require(
        factor > 0 and left.shape[0] % factor == 0,
        f"batch_split_factor is {factor}, but must divide the {left.shape[0]} batches",
    )
    out = input.new_empty(left.shape[1], left.shape[0], right.shape[2])
    aclnn.BatchMatMul(left, right, out.transpose(0, 1), 0)
    return out if factor == 1 else out.flatten(1).unflatten(1, (factor, -1)).transpose(0, 1).contiguous()


_GROUPED_OPERANDS = (
    "Tensor[] x, Tensor[] weight, *, Tensor[]? bias=None, Tensor[]? scale=None, Tensor[]? offset=None, "
    "Tensor[]? antiquant_scale=None, Tensor[]? antiquant_offset=None, Tensor[]? per_token_scale=None"
)
_GROUPED_MODES = (
    "Tensor[]? activation_input=None, Tensor[]? activation_quant_scale=None, "
    "Tensor[]? activation_quant_offset=None, int? split_item=0, int? group_type=None, "
    "int? group_list_type=0, int? act_type=0"
)
Tensors = list[Tensor]


def _grouped_operands(x: Tensors, weight: Tensors, options: dict[str, Any]) -> list[Tensors | None]:
    """The first seven arguments of the C operators. Refuses whatever else is left of the options."""
    require(x and weight, "Invalid inputs: neither x nor weight could be empty.")
    for name, members in (("x", x), ("weight", weight)):
        for member in members:
            require(
                member.dim() >= 2,
                f"{name} has a tensor of shape {list(member.shape)}, but each needs at least 2 dimensions",
            )
    bias, scale, *antiquant = (
        options.pop(name, None) for name in ("bias", "scale", "antiquant_scale", "antiquant_offset")
    )
    refuse(**options)
    if bias and x[0].is_floating_point():
        _check_float_bias(bias[0], x[0])
    return [x, weight, bias, scale, None, *antiquant]


def _new_row_products(
    x: Tensors, weight: Tensors, dtype: torch.dtype, split_item: int, sizes: Sequence[int] = ()
) -> Tensors:
    """One result for all groups if `split_item` says so, else one for each size, else one for each x."""
    require_one_of("split_item", split_item, 0, 1, 2, 3)

    def new(group: int, *rows: int) -> Tensor:
        columns = _columns_of(weight[min(group, len(weight) - 1)], _depth_of(x[min(group, len(x) - 1)]))
        return x[0].new_empty(*rows, columns, dtype=dtype)

    if split_item >= 2:
        return [new(0, sum(member.shape[0] for member in x))]
    if len(x) == 1 and sizes:
        return [new(group, max(size, 0)) for group, size in enumerate(sizes)]
    return [new(group, *member.shape[:-1]) for group, member in enumerate(x)]


@kernel(
    f"({_GROUPED_OPERANDS}, Tensor? group_list=None, {_GROUPED_MODES}, int[]? tuning_config=None, "
    "int? output_dtype=None, int? x_dtype=None, int? weight_dtype=None, int? scale_dtype=None, "
    "int? per_token_scale_dtype=None) -> Tensor[]",
    c_names={"y": "the result"},
)
def npu_grouped_matmul(
    x: Tensors,
    weight: Tensors,
    *,
    per_token_scale: Tensors | None = None,
    group_list: Tensor | None = None,
    split_item: int | None = 0,
    group_type: int | None = None,
    group_list_type: int | None = 0,
    tuning_config: list[int] | None = None,
    output_dtype: int | None = None,
    **options: Any,
) -> Tensors:
    """`x @ weight + bias` for each group. An operand is one tensor for all groups, or one for each.

    int8 sums are multiplied by `scale` and `per_token_scale`. Beside a float x, an int8 or packed int4 weight
    stands for `(weight + antiquant_offset) * antiquant_scale`. `tuning_config` changes no result.

    Args:
        group_type: What the groups divide: 0 the rows of x, 2 the inner dimension, -1 nothing.
        group_list: int64. Each group's end, or for `group_list_type` 1 its size, or for 2 its number and
            size.
        split_item: 2 and 3 give one result for all groups, and 0 and 1 one for each.
    """
    operands = _grouped_operands(x, weight, options)
    require(group_type is not None, "Requires manual passing group_type, current is None.")
    require(group_type in (-1, 0, 2), f"The group type must be -1, 0 or 2, but group_type is {group_type}")
    require(
        group_list is not None or group_type == -1 or len(x) > 1,
        f"Requires manual passing group_list, current is None, for group_type {group_type}.",
    )
    dtype = (
        x[0].dtype
        if output_dtype is None
        else dtype_of("output_dtype", output_dtype, *FLOATS, torch.int8, torch.int32)
    )
    if group_type == 2 and group_list is not None:
        results = [x[0].new_empty(group_list.shape[0], x[0].shape[0], weight[0].shape[-1], dtype=dtype)]
    else:
        results = _new_row_products(x, weight, dtype, split_item or 0)
    modes = split_item or 0, group_type, group_list_type or 0, 0
    aclnn.GroupedMatmulV5(
        *operands, per_token_scale, group_list, None, None, None, *modes, tuning_config, results, None, None
    )
    return results


@kernel(
    f"({_GROUPED_OPERANDS}, int[]? group_list=None, {_GROUPED_MODES}, ScalarType? output_dtype=None) "
    "-> Tensor[]",
    c_names={"y": "the result"},
)
def npu_grouped_matmul__List(
    x: Tensors,
    weight: Tensors,
    *,
    group_list: list[int] | None = None,
    split_item: int | None = 0,
    group_type: int | None = None,
    output_dtype: torch.dtype | None = None,
    **options: Any,
) -> Tensors:
    """npu_grouped_matmul for groups of rows, whose ends are a list."""
    operands = _grouped_operands(x, weight, options)
    require_one_of("group_type", group_type, None, -1, 0)
    sizes = [end - start for start, end in itertools.pairwise([0, *(group_list or [])])]
    results = _new_row_products(x, weight, output_dtype or x[0].dtype, split_item or 0, sizes)
    aclnn.GroupedMatmul(*operands, group_list, split_item or 0, results)
    return results
