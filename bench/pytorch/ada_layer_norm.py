"""Adaptive layer norm on CPU tensors, forward plus backward, against eager and torch.compile."""

import argparse
import functools
from collections.abc import Callable

import torch
from torch import Tensor

import foothill.torch
from timing import median_seconds, print_setting


def plain(
    x: Tensor, scale: Tensor, shift: Tensor, weight: Tensor | None = None, bias: Tensor | None = None
) -> Tensor:
    return torch.nn.functional.layer_norm(x, x.shape[-1:], weight, bias) * (1 + scale) + shift


def forward_and_backward(norm: Callable[..., Tensor], inputs: list[Tensor], upstream: Tensor) -> None:
    torch.autograd.grad(norm(*inputs), inputs, upstream)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", type=int, nargs=3, default=(8, 4096, 1152), metavar=("B", "S", "H"))
    parser.add_argument("--dtype", choices=["float32", "bfloat16", "float16"], action="append")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    batch, _, width = options.shape

    print_setting()
    print(f"input {list(options.shape)}; times in ms; speed-up over the faster of eager and compiled")
    print(f"{'dtype':10}{'affine':8}{'eager':>8}{'compiled':>10}{'Foothill':>10}{'speed-up':>10}")
    for name in options.dtype or ["float32", "bfloat16"]:
        for affine in (False, True):
            shapes = [options.shape, *[(batch, 1, width)] * 2, *[(width,)] * (2 * affine)]
            inputs = [torch.randn(shape, dtype=getattr(torch, name), requires_grad=True) for shape in shapes]
            upstream = torch.randn_like(inputs[0])
            norms: dict[str, Callable[..., Tensor]] = {
                "eager": plain,
                "compiled": torch.compile(plain, dynamic=False),
                "fused": foothill.torch.ada_layer_norm,
            }
            rivals = {
                key: functools.partial(forward_and_backward, norm, inputs, upstream)
                for key, norm in norms.items()
            }
            eager, compiled, fused = (s * 1e3 for s in median_seconds(rivals, rounds=options.rounds).values())
            speed_up = min(eager, compiled) / fused
            print(f"{name:10}{affine!s:8}{eager:8.1f}{compiled:10.1f}{fused:10.1f}{speed_up:10.2f}")


if __name__ == "__main__":
    main()
