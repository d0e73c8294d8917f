"""What the fallback adds to an operator: the same call on tiny CPU and npu tensors."""

import functools
from collections.abc import Callable

import torch
from torch import Tensor

import torch_npu  # noqa: F401
from timing import median_seconds, print_setting

CALLS: dict[str, Callable[[Tensor, Tensor, Tensor], object]] = {
    "view": lambda a, b, c: a.view(-1),
    "sin": lambda a, b, c: a.sin(),
    "add": lambda a, b, c: a + b,
    "add a number": lambda a, b, c: a + 1,
    "mul_": lambda a, b, c: c.mul_(b),
    "sum": lambda a, b, c: a.sum(0),
    "addmm": lambda a, b, c: torch.addmm(a, b, c),
    "cat": lambda a, b, c: torch.cat([a, b, c]),
    "sort": lambda a, b, c: a.sort(),
    "copy_": lambda a, b, c: c.copy_(b),
    "uniform_": lambda a, b, c: a.uniform_(),
}


def main() -> None:
    print_setting()
    print(f"{'operator':14}{'cpu, us':>9}{'npu, us':>9}{'added':>9}")
    operands = {device: [torch.ones(4, 4, device=device) for _ in range(3)] for device in ("cpu", "npu")}
    for name, call in CALLS.items():
        rivals = {device: functools.partial(call, *tensors) for device, tensors in operands.items()}
        cpu, npu = (seconds * 1e6 for seconds in median_seconds(rivals, rounds=21, calls=2000).values())
        print(f"{name:14}{cpu:9.2f}{npu:9.2f}{npu - cpu:9.2f}")


if __name__ == "__main__":
    main()
