"""torch_npu's operators that run on Foothill's kernels."""

import os
from typing import Any

import torch
from torch import Tensor

from torch_npu._operators.formats import Format, get_npu_format
from torch_npu._operators.registry import kernel

ops = torch.ops.foothill
_INT8_NUMBER = 1  # an `int?` argument receives a dtype as PyTorch's own number for it


@kernel("(Tensor input, float eps) -> (Tensor, Tensor)")
def batch_norm_reduce(input: Tensor, eps: float) -> tuple[Tensor, Tensor]:
    """batch_norm_reduce(input, eps) -> (sum, square_sum)

    Sums each channel's elements, and their squares, over every other dimension.

    Args:
        input: (N, C, H, W) in float32, float16 or bfloat16. Any rank from 2, except in strict mode.
        eps: reserved; it has no effect on the results.

    Returns:
        Two float32 tensors of shape (C,), whatever the input's type.

    Example:
        >>> total, squares = torch_npu.batch_norm_reduce(torch.ones(2, 3, 4, 4, device="npu"), 1e-5)
        >>> total.tolist()
        [32.0, 32.0, 32.0]
    """
    if input.dim() >= 2 and input.dim() != 4 and os.environ.get("FOOTHILL_CHECK") == "strict":
        raise RuntimeError(
            f"batch_norm_reduce: strict mode: input has shape {list(input.shape)}, but must be (N, C, H, W)"
        )
    if input.dim() >= 2 and get_npu_format(input) in (Format.NHWC, Format.NDHWC):
        input = input.movedim(-1, 1)
    return ops.batch_norm_reduce(input)


@kernel(
    "(Tensor input, Tensor mean, Tensor invstd, Tensor(a!)? running_mean, Tensor(b!)? running_var, "
    "float momentum, float eps, Tensor counts) -> (Tensor, Tensor)"
)
def batch_norm_gather_stats_update(
    input: Tensor,
    mean: Tensor,
    invstd: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    momentum: float,
    eps: float,
    counts: Tensor,
) -> tuple[Tensor, Tensor]:
    """Turns every rank's batch_norm_reduce results into the whole batch's mean and 1 / sqrt(var + eps).

    Despite their names, `mean` and `invstd` are the sums and square sums, each (ranks, C). The running
    statistics are updated in place, with the biased variance. `input` only supplies C.
    """
    return ops.batch_norm_gather_sums(input, mean, invstd, running_mean, running_var, momentum, eps, counts)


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
    return ops.dequant_bias(x, weight_scale, activation_scale, bias, output_dtype or torch.float16)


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
    """
    if dst_type not in (None, _INT8_NUMBER) or dst_type_max != 0:
        raise NotImplementedError(
            "npu_dynamic_quant: Foothill supports only dst_type=torch.int8, dst_type_max=0"
        )
    if input.dim() < 2:
        raise RuntimeError(f"npu_dynamic_quant: input has {input.dim()} dimensions, but needs at least 2")
    if quant_mode == "pertoken":
        return ops.dynamic_quant(input, smooth_scales, group_index)
    if quant_mode not in ("perchannel", "pertensor"):
        raise RuntimeError(
            f"npu_dynamic_quant: quant_mode {quant_mode!r} is not pertoken, perchannel or pertensor"
        )
    if smooth_scales is not None or group_index is not None:
        raise NotImplementedError(
            "npu_dynamic_quant: smooth_scales and group_index need quant_mode='pertoken'"
        )
    if quant_mode == "perchannel":
        columns, scale = ops.dynamic_quant(input.mT, None, None)
        return columns.mT.contiguous(), scale
    row, scale = ops.dynamic_quant(input.reshape(1, -1), None, None)
    return row.view(input.shape), scale


# diffusers calls this one on CPU tensors too, and with no weight.
@kernel("(Tensor self, Tensor? gamma, float epsilon=1e-06) -> (Tensor, Tensor)", takes_cpu=True)
def npu_rms_norm(self: Tensor, gamma: Tensor | None, epsilon: float = 1e-6) -> tuple[Tensor, Tensor]:
    """Returns `self * rstd * gamma` and the float32 `rstd = 1 / sqrt(mean(self ** 2) + epsilon)`.

    The mean is over the trailing dimensions that gamma spans. Only the first result is differentiable.
    """
    if torch.autograd.forward_ad._current_level >= 0:  # PyTorch would drop the tangents without a word
        raise NotImplementedError("npu_rms_norm has no forward-mode derivative")
    return ops.rms_norm(self, _gamma_or_ones(self, gamma), epsilon)


def _gamma_or_ones(input: Tensor, gamma: Tensor | None) -> Tensor:
    return input.new_ones(input.shape[-1:]) if gamma is None else gamma


@kernel("(Tensor dy, Tensor self, Tensor gamma, Tensor rstd) -> (Tensor, Tensor)", takes_cpu=True)
def npu_rms_norm_backward(dy: Tensor, self: Tensor, gamma: Tensor, rstd: Tensor) -> tuple[Tensor, Tensor]:
    """The gradients of npu_rms_norm for its input and, in float32, for gamma."""
    return ops.rms_norm_backward(dy, self, gamma, rstd)


def _save_rms_norm(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, Tensor]) -> None:
    (input, gamma, _epsilon), (_y, rstd) = inputs, output
    ctx.mark_non_differentiable(rstd)
    ctx.save_for_backward(input, gamma, rstd)


def _differentiate_rms_norm(ctx: Any, grad: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
    input, gamma, rstd = ctx.saved_tensors
    grad_input, grad_gamma = ops.rms_norm_backward(grad, input, _gamma_or_ones(input, gamma), rstd)
    return grad_input, None if gamma is None else grad_gamma, None


torch.library.register_autograd("npu::npu_rms_norm", _differentiate_rms_norm, setup_context=_save_rms_norm)


@kernel("(Tensor x1, Tensor x2, Tensor gamma, float epsilon=1e-06) -> (Tensor, Tensor, Tensor)")
def npu_add_rms_norm(x1: Tensor, x2: Tensor, gamma: Tensor, epsilon: float = 1e-6) -> tuple[Tensor, ...]:
    """npu_rms_norm of `x1 + x2`. Returns its two results and the sum."""
    return ops.add_rms_norm(x1, x2, gamma, epsilon)
