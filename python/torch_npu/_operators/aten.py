"""npu kernels for aten operators that the CPU lacks, or would run with the wrong generator or kernel."""

from typing import Any

import torch
from torch import Tensor
from torch._subclasses.functional_tensor import FunctionalTensor

from torch_npu._operators.registry import aten_kernel

_aten = torch.ops.aten


@aten_kernel("native_dropout")
def _dropout(input: Tensor, p: float, train: bool | None) -> tuple[Tensor, Tensor]:
    if train is False:
        return input.clone(), torch.ones_like(input, dtype=torch.bool)
    kept = torch.empty_like(input, dtype=torch.bool).bernoulli_(1 - p)
    return (input * kept).mul_(0.0 if p == 1 else 1 / (1 - p)), kept


@aten_kernel("record_stream")
def _record_stream(self: Tensor, stream: torch.Stream) -> None:
    """Work is finished when its call returns, so no stream can still be using a freed tensor."""


@aten_kernel("_lazy_clone")
def _clone_now(self: Tensor) -> Tensor:
    return self.clone()


@aten_kernel("_nested_tensor_from_mask_left_aligned")
def _decline_nested_fast_path(input: Tensor, mask: Tensor) -> bool:
    """nn.TransformerEncoder asks this before making a nested tensor, which an npu cannot hold."""
    return False


def _fill(outs: tuple[Tensor, ...], results: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    for out, result in zip(outs, results, strict=True):
        if out.device != result.device:
            raise RuntimeError(f"Expected all tensors to be on the same device, but out is on {out.device}")
        (out if out.shape == result.shape else out.resize_(result.shape)).copy_(result)
    return outs


@aten_kernel("rrelu_with_noise.out", key="AutogradPrivateUse1")
def _rrelu_out(self: Tensor, *rest: Any, out: Tensor) -> Tensor:
    if torch.is_grad_enabled() and (self.requires_grad or out.requires_grad):
        raise RuntimeError("rrelu_with_noise: functions with out=... don't support automatic differentiation")
    if isinstance(self, FunctionalTensor):
        # Tracing the out form would go through PyTorch's rule for it, which swaps the result and the noise.
        return _fill((out,), (_aten.rrelu_with_noise(self, *rest),))[0]
    with torch._C._AutoDispatchBelowAutograd():
        return _aten.rrelu_with_noise.out(self, *rest, out=out)


@aten_kernel("_native_batch_norm_legit")
def _batch_norm_with_running_statistics(*arguments: Any) -> tuple[Tensor, ...]:
    return _aten.native_batch_norm(*arguments)


@aten_kernel("_native_batch_norm_legit.no_stats")
def _batch_norm_without_them(input: Tensor, weight: Tensor | None, bias: Tensor | None, *rest: Any) -> Any:
    return _aten.native_batch_norm(input, weight, bias, None, None, *rest)


@aten_kernel("native_batch_norm.out", "_native_batch_norm_legit.out")
def _batch_norm_out(
    *arguments: Any, out: Tensor, save_mean: Tensor, save_invstd: Tensor
) -> tuple[Tensor, ...]:
    return _fill((out, save_mean, save_invstd), _aten.native_batch_norm(*arguments))


@aten_kernel("batch_norm_elemt.out")
def _batch_norm_elemt_out(*arguments: Any, out: Tensor) -> Tensor:
    return _fill((out,), (_aten.batch_norm_elemt(*arguments),))[0]


@aten_kernel("batch_norm_gather_stats")
def _gather_equal_ranks(input: Tensor, means: Tensor, *rest: Any) -> tuple[Tensor, Tensor]:
    *statistics, count = rest
    counts = torch.full((len(means),), count, dtype=torch.int32, device=input.device)
    return _aten.batch_norm_gather_stats_with_counts(input, means, *statistics, counts)


@aten_kernel("binary_cross_entropy_with_logits")
def _cross_entropy_rounded_once(self: Tensor, *rest: Any) -> Tensor:
    """PyTorch's formula rounds each of its steps to 16 bits."""
    wide = (
        part.float() if isinstance(part, Tensor) and part.element_size() == 2 else part
        for part in (self, *rest)
    )
    formula = torch._C.DispatchKey.CompositeExplicitAutograd
    return _aten.binary_cross_entropy_with_logits.default._op_dk(formula, *wide).to(rest[0].dtype)


@aten_kernel("histc")
def _histc(self: Tensor, bins: int = 100, min: float = 0, max: float = 0) -> Tensor:
    """Mixture-of-experts layers count integers with it, which the CPU's kernel refuses."""
    values = torch.ops.foothill_bridge.alias_on_cpu(self)
    counts = torch.histc(values if self.is_floating_point() else values.double(), bins, min, max)
    return counts.to(self.device, self.dtype)


@aten_kernel("histc.out")
def _histc_out(*arguments: Any, out: Tensor) -> Tensor:
    return _fill((out,), (_histc(*arguments),))[0]


def _add_out_dtype_forms(name: str) -> None:
    def multiply(*arguments: Any, out: Tensor | None = None, **scalars: Any) -> Tensor:
        *tensors, dtype = arguments
        left, right = tensors[-2:]
        if (
            left.dtype != right.dtype
            or dtype not in (left.dtype, torch.float32)
            or not left.is_floating_point()
        ):
            raise RuntimeError(
                f"{name}: out_dtype is {dtype}, but must be float32 or that of the float inputs, "
                f"{left.dtype} and {right.dtype}"
            )
        product = getattr(torch, name)(*(tensor.to(dtype) for tensor in tensors), **scalars)
        return product if out is None else _fill((out,), (product,))[0]

    aten_kernel(f"{name}.dtype", f"{name}.dtype_out")(multiply)


for _name in ("mm", "bmm", "addmm", "baddbmm"):
    _add_out_dtype_forms(_name)
