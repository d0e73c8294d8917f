"""soft_clip(x, limit) for npu tensors, with autograd. Run this file to check it against the formula."""

from pathlib import Path
from typing import Any

import torch

import torch_npu  # noqa: F401

torch.ops.load_library(str(Path(__file__).with_name("soft_clip_binding.so")))
soft_clip = torch.ops.example.soft_clip


def _save(ctx: Any, inputs: tuple[torch.Tensor, float], output: torch.Tensor) -> None:
    x, ctx.limit = inputs
    ctx.save_for_backward(x)


def _backward(ctx: Any, dy: torch.Tensor) -> tuple[torch.Tensor, None]:
    return torch.ops.example.soft_clip_grad(dy, *ctx.saved_tensors, ctx.limit), None


torch.library.register_autograd("example::soft_clip", _backward, setup_context=_save)
torch.library.register_fake("example::soft_clip", lambda x, limit: x.new_empty(x.shape))
torch.library.register_fake("example::soft_clip_grad", lambda dy, x, limit: x.new_empty(x.shape))


def main() -> None:
    torch.manual_seed(0)
    for dtype, tolerance in ((torch.float32, 1e-6), (torch.float16, 4e-3)):
        x = (5 * torch.randn(37, 501)).to("npu", dtype).requires_grad_()
        y = soft_clip(x.T, 3.0)
        y.sum().backward()

        exact_x = x.detach().cpu().double().requires_grad_()
        exact_y = 3 * exact_x.T / (3 + exact_x.T.abs())
        exact_y.sum().backward()
        assert x.grad is not None
        for actual, expected in ((y, exact_y), (x.grad, exact_x.grad)):
            torch.testing.assert_close(actual.cpu().double(), expected, rtol=tolerance, atol=1e-7)
        print(f"{dtype}: values and gradients agree with the formula")


if __name__ == "__main__":
    main()
