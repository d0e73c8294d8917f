"""Switches deterministic mode at a place in a model, and back when the backward pass reaches that place."""

from typing import Any

import torch

__all__ = ["disable_deterministic_with_backward", "enable_deterministic_with_backward"]


class _Switch(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, tensor: torch.Tensor, mode: bool) -> torch.Tensor:
        ctx.mode = mode
        torch.use_deterministic_algorithms(mode)
        return tensor

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        torch.use_deterministic_algorithms(not ctx.mode)
        return gradient, None


def enable_deterministic_with_backward(tensor: torch.Tensor) -> torch.Tensor:
    return _Switch.apply(tensor, True)


def disable_deterministic_with_backward(tensor: torch.Tensor) -> torch.Tensor:
    return _Switch.apply(tensor, False)


# What torch.compiler.forbid_in_graph does, without importing the compiler.
for _function in (enable_deterministic_with_backward, disable_deterministic_with_backward):
    vars(_function)["_dynamo_forbidden"] = True
