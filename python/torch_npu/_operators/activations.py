"""Gated activations, on PyTorch's operators."""

import torch
from torch import Tensor

from torch_npu._operators.registry import composite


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
