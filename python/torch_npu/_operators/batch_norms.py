"""The steps of a batch norm whose statistics span several processes."""

import os

import torch
from torch import Tensor

from torch_npu._operators import aclnn
from torch_npu._operators.formats import Format, get_npu_format
from torch_npu._operators.refusals import (
    ArgumentError,
)
from torch_npu._operators.registry import kernel


def _new_statistics(input: Tensor, dtype: torch.dtype) -> tuple[Tensor, Tensor]:
    if input.dim() < 2:
        raise ArgumentError(
            "The dim input tensor must more than 1: "
            f"a batch norm needs (N, C, ...), but input has shape {list(input.shape)}"
        )
    return input.new_empty(input.shape[1], dtype=dtype), input.new_empty(input.shape[1], dtype=dtype)


@kernel("(Tensor input, float eps) -> (Tensor, Tensor)")
def batch_norm_reduce(input: Tensor, eps: float) -> tuple[Tensor, Tensor]:
    """batch_norm_reduce(input, eps) -> (sum, square_sum)

    Sums each channel's elements, and their squares, over every other dimension.

    Args:
        input: (N, C, H, W) in float32, float16 or bfloat16. Any rank from 2, except in strict mode.
        eps: reserved; it has no effect on the results.

    Returns:
        Two float32 tensors of shape (C,), whatever the input's type.

    Example:
        >>> total, squares = torch_npu.batch_norm_reduce(torch.ones(2, 3, 4, 4, device="npu"), 1e-5)
        >>> total.tolist()
        [32.0, 32.0, 32.0]
    """
    if input.dim() >= 2 and input.dim() != 4 and os.environ.get("FOOTHILL_CHECK") == "strict":
        raise RuntimeError(
            f"batch_norm_reduce: strict mode: input has shape {list(input.shape)}, but must be (N, C, H, W)"
        )
    if input.dim() >= 2 and get_npu_format(input) in (Format.NHWC, Format.NDHWC):
        input = input.movedim(-1, 1)
    total, squares = _new_statistics(input, torch.float32)
    aclnn.BatchNormReduce(input, total, squares)
    return total, squares


@kernel(
    "(Tensor input, Tensor mean, Tensor invstd, Tensor(a!)? running_mean, Tensor(b!)? running_var, "
    "float momentum, float eps, Tensor counts) -> (Tensor, Tensor)"
)
def batch_norm_gather_stats_update(
    input: Tensor,
    mean: Tensor,
    invstd: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    momentum: float,
    eps: float,
    counts: Tensor,
) -> tuple[Tensor, Tensor]:
    """Turns every rank's batch_norm_reduce results into the whole batch's mean and 1 / sqrt(var + eps).

    Despite their names, `mean` and `invstd` are the sums and square sums, each (ranks, C). The running
    statistics are updated in place, with the biased variance. `input` only supplies C.
    """
    results = _new_statistics(input, mean.dtype)
    aclnn.SyncBatchNormGatherStats(
        mean, invstd, counts.int(), running_mean, running_var, momentum, eps, *results
    )
    return results
