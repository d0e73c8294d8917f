"""Activations, most of them gated."""

import torch
from torch import Tensor

from torch_npu._operators import aclnn
from torch_npu._operators.refusals import (
    require,
)
from torch_npu._operators.registry import composite, kernel, no_second_derivative


def _new_half(x: Tensor, dim: int) -> Tensor:
    require(-x.dim() <= dim < x.dim(), f"dim is {dim}, but the input has {x.dim()} dimensions")
    require(x.shape[dim] % 2 == 0, f"dim {dim} has the odd size {x.shape[dim]}")
    return x.new_empty(x.narrow(dim, 0, x.shape[dim] // 2).shape)


@kernel(
    "(Tensor grad_output, Tensor self, int dim=-1) -> Tensor",
    backward=no_second_derivative,
    c_names={"x": "self", "gradY": "grad_output"},
)
def npu_swiglu_backward(grad_output: Tensor, self: Tensor, dim: int = -1) -> Tensor:
    """The gradient of npu_swiglu."""
    out = self.new_empty(self.shape)
    aclnn.SwiGluGrad(grad_output, self, dim, out)
    return out


@kernel("(Tensor self, int dim=-1) -> Tensor", backward=npu_swiglu_backward, c_names={"x": "self"})
def npu_swiglu(self: Tensor, dim: int = -1) -> Tensor:
    """`silu(a) * b`, for the halves a and b of `self` along `dim`."""
    out = _new_half(self, dim)
    aclnn.SwiGlu(self, dim, out)
    return out


@kernel(
    "(Tensor x, *, Tensor? group_index=None, int dim=-1, float alpha=1.702, float limit=7.0, "
    "float bias=1.0, bool interleaved=True) -> Tensor"
)
def npu_clipped_swiglu(
    x: Tensor,
    *,
    group_index: Tensor | None = None,
    dim: int = -1,
    alpha: float = 1.702,
    limit: float = 7.0,
    bias: float = 1.0,
    interleaved: bool = True,
) -> Tensor:
    """`a * sigmoid(alpha * a) * (b + bias)`, with a at most `limit` and b within it.

    a and b are neighbours along `dim`, or else its halves. Only the first `group_index.sum()` rows are
    defined.
    """
    out = _new_half(x, dim)
    aclnn.ClippedSwiglu(x, group_index, dim, alpha, limit, bias, interleaved, out)
    return out


@kernel("(Tensor grad, Tensor self) -> Tensor", backward=no_second_derivative, c_names={"gradOutput": "grad"})
def npu_fast_gelu_backward(grad: Tensor, self: Tensor) -> Tensor:
    """The gradient of npu_fast_gelu."""
    out = self.new_empty(self.shape)
    aclnn.FastGeluBackward(grad, self, out)
    return out


@kernel("(Tensor self) -> Tensor", backward=npu_fast_gelu_backward)
def npu_fast_gelu(self: Tensor) -> Tensor:
    """`self * sigmoid(1.702 * self)`."""
    out = self.new_empty(self.shape)
    aclnn.FastGelu(self, out)
    return out


@composite("(Tensor self) -> Tensor")
def fast_gelu(self: Tensor) -> Tensor:
    """npu_fast_gelu by its older name."""
    return npu_fast_gelu(self)


@composite("(Tensor self, int dim=-1, int approximate=1, bool activate_left=False) -> (Tensor, Tensor)")
def npu_geglu(
    self: Tensor, dim: int = -1, approximate: int = 1, activate_left: bool = False
) -> tuple[Tensor, Tensor]:
    """Splits `self` in two along `dim`. Returns `left * gelu(right)` and `gelu(right)`.

    `approximate` is 1 for the tanh form of GELU and 0 for the exact one; `activate_left` swaps the halves.
    """
    if approximate not in (0, 1):
        raise RuntimeError(f"npu_geglu: approximate is {approximate}, but must be 0 or 1")
    if self.shape[dim] % 2:
        raise RuntimeError(f"npu_geglu: dimension {dim} has the odd size {self.shape[dim]}")
    left, right = self.chunk(2, dim)
    value, gate = (right, left) if activate_left else (left, right)
    activated = torch.nn.functional.gelu(gate, approximate="tanh" if approximate else "none")
    return value * activated, activated
