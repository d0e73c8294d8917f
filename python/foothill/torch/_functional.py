import torch
from torch import Tensor
from torch.autograd import forward_ad

from foothill._operators import ops

_MOST_DEQUANT_ROWS = 25000  # aclnnDequantBias refuses more, as on the card


def _in_dtype(tensor: Tensor | None, dtype: torch.dtype) -> Tensor | None:
    return None if tensor is None else tensor.to(dtype)


def _plain(tensor: Tensor | None) -> Tensor | None:
    return None if tensor is None else tensor.detach().contiguous()


def _refuse_forward_mode() -> None:
    # PyTorch would drop the tangents without a word.
    if forward_ad._current_level >= 0:
        raise NotImplementedError("Foothill's operators have no forward-mode derivative")


def _for_each_sample(modulation: Tensor, input: Tensor) -> Tensor:
    """Gives a scale or shift the input's dtype, which autocast may not have, and spreads a shared one."""
    modulation = modulation.to(input.dtype)
    if (
        input.dim() > 2
        and modulation.dim() > 0
        and modulation.numel() == input.shape[-1] == modulation.shape[-1]
    ):
        return modulation.reshape(-1).expand(*input.shape[:-2], -1)
    return modulation


def ada_layer_norm(
    input: Tensor,
    scale: Tensor,
    shift: Tensor,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """`layer_norm(input, weight, bias) * (1 + scale) + shift` over the last dimension, fused.

    Args:
        input: (B..., S, H), in float32, float16 or bfloat16. The result has its shape and dtype.
        scale, shift: (B..., H) or (B..., 1, H): one row for all S tokens of a sample. A single
            row serves every sample.
        weight, bias: (H,), optional.
    """
    _refuse_forward_mode()
    if input.numel() == 0:
        # The kernel refuses empty tensors; this keeps every argument in the graph, with a zero gradient.
        return input + sum(part.sum() for part in (scale, shift, weight, bias) if part is not None)
    if any(part is not None and part.dtype != input.dtype for part in (weight, bias)):
        weight, bias = _in_dtype(weight, torch.float32), _in_dtype(bias, torch.float32)
    scale, shift = _for_each_sample(scale, input), _for_each_sample(shift, input)
    return ops.ada_layer_norm(input, scale, shift, weight, bias, eps)[0]


def rms_norm(input: Tensor, weight: Tensor | None = None, eps: float = 1e-6) -> Tensor:
    """`input / sqrt(mean(input ** 2) + eps) * weight`, over the trailing dimensions that `weight` spans.

    Without a weight, it normalises the last dimension.
    """
    _refuse_forward_mode()
    if weight is None:
        weight = input.new_ones(input.shape[-1:])
    elif weight.dtype != input.dtype:
        weight = weight.float()
    if input.numel() == 0:
        return input * weight.to(input.dtype)
    return ops.rms_norm(input, weight, eps)[0]


def rrelu(
    input: Tensor,
    lower: float = 1 / 8,
    upper: float = 1 / 3,
    training: bool = False,
    *,
    generator: torch.Generator | None = None,
) -> Tensor:
    """Like `torch.nn.functional.rrelu`, with slopes from a vectorised Philox generator.

    Each training call takes one seed from `generator`, or from PyTorch's default for the input's device.
    """
    if lower > upper:
        raise ValueError(f"rrelu: lower ({lower}) must not exceed upper ({upper})")
    if not training:
        return torch.nn.functional.leaky_relu(input, (lower + upper) / 2)
    _refuse_forward_mode()
    source = {} if generator is None else {"generator": generator}  # torch.compile cannot trace the argument
    seed = torch.randint(2**62, (), device=input.device, **source)  # type: ignore[call-overload]
    return ops.rrelu(input, lower, upper, seed)[0]


def batch_norm_reduce(input: Tensor) -> tuple[Tensor, Tensor]:
    """The sum and the sum of squares of each channel of an (N, C, ...) tensor, both float32 (C,)."""
    _refuse_forward_mode()
    return ops.batch_norm_reduce(input)


def dynamic_quant(input: Tensor, smooth_scales: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """Quantises each row of `input * smooth_scales` to int8. Not differentiable.

    Returns:
        The int8 values, and each row's float32 scale `max(abs(row)) / 127`.
    """
    return ops.dynamic_quant(input.detach(), _plain(smooth_scales), None)


def dequant_bias(
    x: Tensor,
    weight_scale: Tensor,
    activation_scale: Tensor | None = None,
    bias: Tensor | None = None,
    *,
    output_dtype: torch.dtype | None = None,
) -> Tensor:
    """Turns the int32 result of an int8 matrix product back into floats. Not differentiable.

    Computes `x * weight_scale * activation_scale[..., None] + bias`; an int32 bias is added before scaling.

    Args:
        x: int32 (..., N).
        weight_scale: (N,). float32 gives a float16 result, and bfloat16 a bfloat16 one.
        activation_scale: float32, one value for each row of x.
        bias: (N,), int32 or any float type.
        output_dtype: if given, it must be the type that `weight_scale` implies.
    """
    if x.dim() == 0:
        raise ValueError("dequant_bias: x must have at least one dimension")
    if output_dtype is None:
        output_dtype = torch.bfloat16 if weight_scale.dtype == torch.bfloat16 else torch.float16
    rows = x.unsqueeze(0).flatten(0, -2).contiguous()
    row_scales = None if activation_scale is None else activation_scale.detach().flatten().contiguous()
    weight_scale, bias = weight_scale.detach().contiguous(), _plain(bias)
    if rows.shape[0] <= _MOST_DEQUANT_ROWS:
        return ops.dequant_bias(rows, weight_scale, row_scales, bias, output_dtype).view(x.shape)
    if row_scales is not None and len(row_scales) != len(rows):
        raise ValueError(f"dequant_bias: activation_scale has {len(row_scales)} values for {len(rows)} rows")
    parts = []
    for start in range(0, len(rows), _MOST_DEQUANT_ROWS):
        part = slice(start, start + _MOST_DEQUANT_ROWS)
        scales = None if row_scales is None else row_scales[part]
        parts.append(ops.dequant_bias(rows[part], weight_scale, scales, bias, output_dtype))
    return torch.cat(parts).view(x.shape)
