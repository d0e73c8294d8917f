"""RMS norms."""

import torch
from torch import Tensor

from torch_npu._operators import aclnn
from torch_npu._operators.registry import kernel, no_second_derivative


def _new_results(x: Tensor, gamma: Tensor) -> tuple[Tensor, Tensor]:
    rows = x.shape[: max(x.dim() - gamma.dim(), 0)]
    return x.new_empty(x.shape), x.new_empty((*rows, *[1] * (x.dim() - len(rows))), dtype=torch.float32)


def _gamma_or_ones(x: Tensor, gamma: Tensor | None) -> Tensor:
    return x.new_ones(x.shape[-1:]) if gamma is None else gamma


@kernel(
    "(Tensor dy, Tensor self, Tensor gamma, Tensor rstd) -> (Tensor, Tensor)",
    backward=no_second_derivative,
    takes_cpu=True,
)
def npu_rms_norm_backward(dy: Tensor, self: Tensor, gamma: Tensor, rstd: Tensor) -> tuple[Tensor, Tensor]:
    """The gradients of npu_rms_norm for its input and, in float32, for gamma."""
    gradients = self.new_empty(self.shape), self.new_empty(gamma.shape, dtype=torch.float32)
    aclnn.RmsNormGrad(dy, self, rstd, gamma, *gradients)
    return gradients


def _differentiate(dy: Tensor, self: Tensor, gamma: Tensor | None, result1: Tensor) -> tuple[Tensor, Tensor]:
    return npu_rms_norm_backward(dy, self, _gamma_or_ones(self, gamma), result1)


# diffusers calls this one on CPU tensors too, and with no weight.
@kernel(
    "(Tensor self, Tensor? gamma, float epsilon=1e-06) -> (Tensor, Tensor)",
    backward=_differentiate,
    takes_cpu=True,
)
def npu_rms_norm(self: Tensor, gamma: Tensor | None, epsilon: float = 1e-6) -> tuple[Tensor, Tensor]:
    """Returns `self * rstd * gamma` and the float32 `rstd = 1 / sqrt(mean(self ** 2) + epsilon)`.

    The mean is over the trailing dimensions that gamma spans. Only the first result is differentiable.
    """
    gamma = _gamma_or_ones(self, gamma)
    results = _new_results(self, gamma)
    aclnn.RmsNorm(self, gamma, epsilon, *results)
    return results


@kernel("(Tensor x1, Tensor x2, Tensor gamma, float epsilon=1e-06) -> (Tensor, Tensor, Tensor)")
def npu_add_rms_norm(x1: Tensor, x2: Tensor, gamma: Tensor, epsilon: float = 1e-6) -> tuple[Tensor, ...]:
    """npu_rms_norm of `x1 + x2`. Returns its two results and the sum."""
    results = *_new_results(x1, gamma), x1.new_empty(x1.shape)
    aclnn.AddRmsNorm(x1, x2, gamma, epsilon, *results)
    return results


@kernel("(Tensor self, Tensor gamma, float epsilon=1e-06) -> (Tensor, Tensor)", c_names={"x": "self"})
def npu_gemma_rms_norm(self: Tensor, gamma: Tensor, epsilon: float = 1e-6) -> tuple[Tensor, Tensor]:
    """npu_rms_norm with `1 + gamma`, formed in float32, in place of gamma."""
    results = _new_results(self, gamma)
    aclnn.GemmaRmsNorm(self, gamma, epsilon, *results)
    return results
