"""How npu_fusion_attention's memory grows with the length: causal, with dropout, forward and backward."""

import multiprocessing
import resource

import torch

import torch_npu

HEADS, WIDTH = 2, 64


def _attend(length: int, triangle: torch.Tensor) -> None:
    inputs = [torch.randn(1, HEADS, length, WIDTH, device="npu", requires_grad=True) for _ in range(3)]
    out = torch_npu.npu_fusion_attention(
        *inputs, HEADS, "BNSD", atten_mask=triangle, sparse_mode=2, keep_prob=0.9
    )[0]
    out.sum().backward()


def added_megabytes(length: int) -> float:
    """To the process's peak, so each length needs a process of its own."""
    triangle = torch.ones(2048, 2048, dtype=torch.bool, device="npu").triu_(1)
    _attend(256, triangle)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    _attend(length, triangle)
    return (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024


def main() -> None:
    print(f"{'tokens':>8}{'added, MiB':>12}{'the scores would take':>24}")
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for length in (4096, 8192, 16384, 32768):
            print(f"{length:8}{pool.apply(added_megabytes, [length]):12.0f}{HEADS * length**2 * 4 >> 20:24}")


if __name__ == "__main__":
    main()
