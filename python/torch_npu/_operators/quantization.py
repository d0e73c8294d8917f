"""Between floats and small integers. Eight int4 values share an int32, the first in its lowest bits."""

import torch
from torch import Tensor

from torch_npu._operators import aclnn
from torch_npu._operators.dtypes import FLOATS, HALVES, acl_number, dtype_of
from torch_npu._operators.refusals import (
    UnsupportedError,
    refuse,
    require,
    require_dtype,
    require_one_of,
    require_rank,
    require_shape,
)
from torch_npu._operators.registry import kernel


def round_to(values: Tensor, dtype: torch.dtype) -> Tensor:
    """To nearest even, and into the type's range. NaN gives 0."""
    if dtype == torch.quint4x2:
        return _pack(round_to(values, torch.int8).clamp(-8, 7))
    limits = torch.iinfo(dtype)
    rounded = values.nan_to_num(0).round()
    # float32 cannot hold int32's largest value.
    return (
        (rounded.clamp(-(2.0**32), 2.0**32).long() if dtype == torch.int32 else rounded)
        .clamp(limits.min, limits.max)
        .to(dtype)
    )


def _pack(values: Tensor) -> Tensor:
    require(
        values.shape[-1] % 8 == 0,
        f"the input has shape {list(values.shape)}, but for int4 its last size must be a multiple of 8",
    )
    nibbles = values.to(torch.uint8, memory_format=torch.contiguous_format) & 15
    return (nibbles[..., ::2] | nibbles[..., 1::2] << 4).contiguous().view(torch.int32)


def _smoothing_of_rows(x: Tensor, smooth_scales: Tensor, group_ends: Tensor | None) -> Tensor:
    require_shape(
        "smooth_scales", smooth_scales, (*(() if group_ends is None else group_ends.shape), x.shape[-1])
    )
    if group_ends is None:
        return smooth_scales.float()
    rows = torch.arange(x.shape[:-1].numel(), device=x.device).view(x.shape[:-1])
    return smooth_scales.float()[torch.searchsorted(group_ends, rows, right=True)]


def quantize_rows(
    x: Tensor, smooth_scales: Tensor | None = None, group_index: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    results = x.new_empty(x.shape, dtype=torch.int8), x.new_empty(x.shape[:-1], dtype=torch.float32)
    aclnn.DynamicQuantV2(x, smooth_scales, group_index, acl_number(torch.int8), *results, None)
    return results


@kernel(
    "(Tensor x, Tensor weight_scale, Tensor? activation_scale, Tensor? bias, *, "
    "ScalarType? output_dtype=None) -> Tensor"
)
def npu_dequant_bias(
    x: Tensor,
    weight_scale: Tensor,
    activation_scale: Tensor | None,
    bias: Tensor | None,
    *,
    output_dtype: torch.dtype | None = None,
) -> Tensor:
    """`x * weight_scale * activation_scale[:, None] + bias` for an int32 (M, N) matrix.

    An int32 bias is added before scaling. The result is float16 (the default; it takes a float32
    weight_scale) or bfloat16 (it takes a bfloat16 one).
    """
    dtype = output_dtype or torch.float16
    require(dtype in HALVES, f"output_dtype is {dtype}, but must be float16 or bfloat16")
    out = x.new_empty(x.shape, dtype=dtype)
    aclnn.DequantBias(x, weight_scale, activation_scale, bias, acl_number(dtype), out)
    return out


@kernel(
    "(Tensor input, *, Tensor? smooth_scales=None, Tensor? group_index=None, int? dst_type=None, "
    'str quant_mode="pertoken", float dst_type_max=0.0) -> (Tensor, Tensor)'
)
def npu_dynamic_quant(
    input: Tensor,
    *,
    smooth_scales: Tensor | None = None,
    group_index: Tensor | None = None,
    dst_type: int | None = None,
    quant_mode: str = "pertoken",
    dst_type_max: float = 0.0,
) -> tuple[Tensor, Tensor]:
    """Quantises `input * smooth_scales` to int8, and returns it with the float32 scales `max(abs) / 127`.

    There is a scale for each row ("pertoken"), each column ("perchannel") or the whole ("pertensor").
    With `group_index`, each group of rows has its own row of `smooth_scales`.
    With `dst_type=torch.quint4x2` the rows become packed int4, and the divisor is 7.
    """
    dtype = dtype_of("dst_type", dst_type, torch.int8, torch.quint4x2)
    refuse(dst_type_max=dst_type_max or None)
    require(input.dim() >= 2, f"input has {input.dim()} dimensions, but needs at least 2")
    require(
        quant_mode in ("pertoken", "perchannel", "pertensor"),
        f"quant_mode {quant_mode!r} is not pertoken, perchannel or pertensor",
    )
    require(
        group_index is None or smooth_scales is not None, "group_index is given, but smooth_scales is None"
    )
    if dtype == torch.quint4x2:
        refuse(**{f"quant_mode {quant_mode} with int4": quant_mode != "pertoken"})
        require_dtype("input", input, *FLOATS)
        values = (
            input.float()
            if smooth_scales is None
            else input * _smoothing_of_rows(input, smooth_scales, group_index)
        )
        scale = values.abs().amax(-1) / 7
        return round_to(values / scale[..., None], dtype), scale
    if quant_mode == "pertoken":
        return quantize_rows(input, smooth_scales, group_index)
    if smooth_scales is not None or group_index is not None:
        raise UnsupportedError("smooth_scales and group_index need quant_mode='pertoken'")
    if quant_mode == "perchannel":
        columns, scale = quantize_rows(input.mT)
        return columns.mT.contiguous(), scale
    row, scale = quantize_rows(input.reshape(1, -1))
    return row.view(input.shape), scale


@kernel(
    "(Tensor self, Tensor scales, Tensor? zero_points, int dtype, int axis=1, bool div_mode=True) -> Tensor"
)
def npu_quantize(
    self: Tensor, scales: Tensor, zero_points: Tensor | None, dtype: int, axis: int = 1, div_mode: bool = True
) -> Tensor:
    """`round(self / scales + zero_points)`, or with `self * scales` if not `div_mode`, as plain integers.

    The two have one value, or run along `axis`. Without `div_mode`, any axis above -2 is the last.
    """
    target = dtype_of(
        "dtype", dtype, torch.int8, torch.uint8, torch.int32, *(() if div_mode else (torch.quint4x2,))
    )
    require_dtype("self", self, *FLOATS)
    axis = axis if div_mode or axis < -1 else -1

    def along_axis(name: str, values: Tensor) -> Tensor:
        if values.numel() == 1:
            return values.reshape(()).float()
        require(-self.dim() <= axis < self.dim(), f"axis is {axis}, but self has {self.dim()} dimensions")
        shape = [1] * self.dim()
        shape[axis] = self.shape[axis]
        require_shape(name, values, (self.shape[axis],), (1, self.shape[axis]), tuple(shape))
        return values.reshape(shape).float()

    scales = along_axis("scales", scales)
    values = self.float() / scales if div_mode else self.float() * scales
    return round_to(
        values if zero_points is None else values + along_axis("zero_points", zero_points), target
    ).contiguous()


@kernel("(Tensor weight, int inner_k_tiles=0) -> Tensor")
def npu_convert_weight_to_int4pack(weight: Tensor, inner_k_tiles: int = 0) -> Tensor:
    """Packs int32 values from -8 to 7 along the last dimension.

    `inner_k_tiles` has no effect, as on the card.
    """
    require_rank("weight", weight, 2, 3)
    require_dtype("weight", weight, torch.int32)
    require(weight.is_contiguous(), "weight must be contiguous")
    require(
        weight.shape[-1] % 8 == 0,
        f"weight has shape {list(weight.shape)}, but its last size must be a multiple of 8",
    )
    if aclnn.has_values(weight):
        require(((weight >= -8) & (weight <= 7)).all(), "weight has a value outside [-8, 7]")
    return _pack(weight)


@kernel("(Tensor scale, Tensor? offset=None, int? round_mode=0) -> Tensor")
def npu_trans_quant_param(scale: Tensor, offset: Tensor | None = None, round_mode: int | None = 0) -> Tensor:
    """Packs float32 scales and offsets into the int64 that npu_quant_matmul takes.

    A scale keeps 10 bits of its fraction, which `round_mode` 1 rounds to nearest. An offset is rounded into
    [-256, 255].
    """
    require_one_of("round_mode", round_mode, 0, 1, None)
    require_dtype("scale", scale, torch.float32)
    require_dtype("offset", offset, torch.float32)
    bits = scale.contiguous().view(torch.int32).long()
    if round_mode:
        bits = bits + 0xFFF + (bits >> 13 & 1)
    packed = bits & 0xFFFFE000 | 1 << 46
    if offset is None:
        return packed
    if scale.numel() > 1:
        require_shape("offset", offset, (1,), scale.shape)
    return packed | (offset.round().clamp(-256, 255).long() & 511) << 37


@kernel(
    "(Tensor x, *, Tensor? weight_scale=None, Tensor? activation_scale=None, Tensor? bias=None, "
    "Tensor? quant_scale=None, Tensor? quant_offset=None, Tensor? group_index=None, "
    "bool activate_left=False, int quant_mode=0, int? dst_type=None, int? round_mode=None, "
    "int? activate_dim=None, int swiglu_mode=0, float clamp_limit=7.0, float glu_alpha=1.702, "
    "float glu_bias=1.0) -> (Tensor, Tensor)"
)
def npu_dequant_swiglu_quant(
    x: Tensor,
    *,
    weight_scale: Tensor | None = None,
    activation_scale: Tensor | None = None,
    bias: Tensor | None = None,
    quant_scale: Tensor | None = None,
    quant_offset: Tensor | None = None,
    group_index: Tensor | None = None,
    activate_left: bool = False,
    quant_mode: int = 0,
    dst_type: int | None = None,
    round_mode: int | None = None,
    activate_dim: int | None = None,
    swiglu_mode: int = 0,
    clamp_limit: float = 7.0,
    glu_alpha: float = 1.702,
    glu_bias: float = 1.0,
) -> tuple[Tensor, Tensor]:
    """SwiGLU of x (T, 2H), which if it is int32 is first `(x + bias) * weight_scale * activation_scale`; then
    npu_dynamic_quant.

    `group_index` has the sizes of groups of rows, each with its own row of `weight_scale` and `quant_scale`.
    `swiglu_mode` 1 and 2 are npu_clipped_swiglu, on neighbours and on halves.
    """
    require(x.dim() >= 2, f"x has {x.dim()} dimensions, but needs at least 2")
    results = (
        x.new_empty(*x.shape[:-1], x.shape[-1] // 2, dtype=torch.int8),
        x.new_empty(x.shape[:-1], dtype=torch.float32),
    )
    refuse(
        quant_mode=None if quant_mode == 1 else quant_mode,
        round_mode=round_mode or None,
        activate_dim=None if activate_dim in (-1, x.dim() - 1) else activate_dim,
    )
    aclnn.DequantSwigluQuantV2(
        x, weight_scale, activation_scale, bias, quant_scale, quant_offset, group_index, activate_left,
        "dynamic", acl_number(dtype_of("dst_type", dst_type, torch.int8)), None, -1, swiglu_mode, clamp_limit,
        glu_alpha, glu_bias, *results,
    )  # fmt: skip
    return results
