"""Completes torch.ops.foothill, whose kernels are in the bridge, with shape functions and derivatives."""

from collections.abc import Callable
from typing import Any, TypeVar

import torch
from torch import Tensor

from foothill import _bridge

_bridge.load()
ops = torch.ops.foothill

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _shapes_of(name: str) -> Callable[[_Function], _Function]:
    def register(function: _Function) -> _Function:
        torch.library.register_fake(f"foothill::{name}", function)
        return function

    return register


def _new_contiguous(like: Tensor) -> Tensor:
    return like.new_empty(like.shape)


def _new_row_statistic(input: Tensor, row_rank: int, dtype: torch.dtype = torch.float32) -> Tensor:
    return input.new_empty((*input.shape[: input.dim() - row_rank], *[1] * row_rank), dtype=dtype)


def _new_per_channel(input: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
    if input.dim() < 2:
        raise RuntimeError(
            "The dim input tensor must more than 1: "
            f"a batch norm needs (N, C, ...), but input has shape {list(input.shape)}"
        )
    return input.new_empty(input.shape[1], dtype=dtype)


@_shapes_of("ada_layer_norm")
def _ada_layer_norm(input: Tensor, *_: object) -> tuple[Tensor, ...]:
    mean = _new_row_statistic(input, 1, input.dtype)
    return _new_contiguous(input), mean, _new_contiguous(mean)


@_shapes_of("ada_layer_norm_backward")
def _ada_layer_norm_backward(
    grad: Tensor, input: Tensor, mean: Tensor, rstd: Tensor, *rest: Any
) -> list[Tensor]:
    *parameters, wanted = rest
    return [
        _new_contiguous(primal) for primal, want in zip((input, *parameters), wanted, strict=True) if want
    ]


@_shapes_of("rms_norm")
def _rms_norm(input: Tensor, gamma: Tensor, eps: float) -> tuple[Tensor, ...]:
    return _new_contiguous(input), _new_row_statistic(input, gamma.dim())


@_shapes_of("rms_norm_backward")
def _rms_norm_backward(grad: Tensor, input: Tensor, gamma: Tensor, rstd: Tensor) -> tuple[Tensor, ...]:
    return _new_contiguous(input), gamma.new_empty(gamma.shape, dtype=torch.float32)


@_shapes_of("add_rms_norm")
def _add_rms_norm(x1: Tensor, x2: Tensor, gamma: Tensor, eps: float) -> tuple[Tensor, ...]:
    return *_rms_norm(x1, gamma, eps), _new_contiguous(x1)


@_shapes_of("rrelu")
def _rrelu(input: Tensor, *_: object) -> tuple[Tensor, ...]:
    return torch.empty_like(input), torch.empty_like(input)


@_shapes_of("batch_norm_reduce")
def _batch_norm_reduce(input: Tensor) -> tuple[Tensor, ...]:
    return _new_per_channel(input), _new_per_channel(input)


@_shapes_of("batch_norm_gather_sums")
def _batch_norm_gather_sums(input: Tensor, sums: Tensor, *_: object) -> tuple[Tensor, ...]:
    return _new_per_channel(input, sums.dtype), _new_per_channel(input, sums.dtype)


@_shapes_of("dynamic_quant")
def _dynamic_quant(input: Tensor, *_: object) -> tuple[Tensor, ...]:
    return input.new_empty(input.shape, dtype=torch.int8), input.new_empty(
        input.shape[:-1], dtype=torch.float32
    )


@_shapes_of("dequant_bias")
def _dequant_bias(x: Tensor, *rest: Any) -> Tensor:
    output_dtype = rest[-1]
    if output_dtype not in (torch.float16, torch.bfloat16):
        raise RuntimeError(f"dequant_bias: output_dtype is {output_dtype}, but must be float16 or bfloat16")
    return x.new_empty(x.shape, dtype=output_dtype)


def _save_ada_layer_norm(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
    input, *parameters, _eps = inputs
    ctx.mark_non_differentiable(*output[1:])
    ctx.save_for_backward(input, *output[1:], *parameters)


def _differentiate_ada_layer_norm(ctx: Any, grad: Tensor, *_: Tensor) -> tuple[Tensor | None, ...]:
    wanted = list(ctx.needs_input_grad[:5])
    grads = iter(ops.ada_layer_norm_backward(grad, *ctx.saved_tensors, wanted))
    return *(next(grads) if want else None for want in wanted), None


def _save_rms_norm(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
    ctx.mark_non_differentiable(output[1])
    ctx.save_for_backward(*inputs[:2], output[1])


def _differentiate_rms_norm(ctx: Any, grad: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
    return *ops.rms_norm_backward(grad, *ctx.saved_tensors), None


def _save_rrelu(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
    ctx.mark_non_differentiable(output[1])
    ctx.set_materialize_grads(False)
    ctx.save_for_backward(output[1])


def _differentiate_rrelu(ctx: Any, grad: Tensor | None, _: None) -> tuple[Tensor | None, ...]:
    return None if grad is None else grad * ctx.saved_tensors[0], None, None, None


def _save_input(ctx: Any, inputs: tuple[Any, ...], output: object) -> None:
    ctx.save_for_backward(inputs[0])


def _differentiate_batch_norm_reduce(ctx: Any, grad_sum: Tensor, grad_square_sum: Tensor) -> Tensor:
    (input,) = ctx.saved_tensors
    per_channel = (-1, *[1] * (input.dim() - 2))
    return torch.addcmul(grad_sum.reshape(per_channel), input, grad_square_sum.reshape(per_channel), value=2)


def _refuse_second_derivative(ctx: Any, *_: object) -> None:
    raise NotImplementedError("Foothill's fused norms have no second derivative; use PyTorch's own for that")


for _name, _backward, _save in (
    ("ada_layer_norm", _differentiate_ada_layer_norm, _save_ada_layer_norm),
    ("ada_layer_norm_backward", _refuse_second_derivative, None),
    ("rms_norm", _differentiate_rms_norm, _save_rms_norm),
    ("rms_norm_backward", _refuse_second_derivative, None),
    ("rrelu", _differentiate_rrelu, _save_rrelu),
    ("batch_norm_reduce", _differentiate_batch_norm_reduce, _save_input),
):
    torch.library.register_autograd(f"foothill::{_name}", _backward, setup_context=_save)
