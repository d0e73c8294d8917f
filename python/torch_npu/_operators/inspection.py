"""Printing and saving tensors from inside a graph, where reading them is not allowed."""

import collections
import time
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from torch_npu._operators.aclnn import has_values
from torch_npu._operators.registry import kernel

_save_counts: collections.Counter[Path] = collections.Counter()


@kernel("(Tensor input, *, str? tensor_name=None) -> ()")
def print_npugraph_tensor(input: Tensor, *, tensor_name: str | None = None) -> None:
    """Prints the tensor: now, or in each replay of the graph that is being captured."""
    label = f"{tensor_name}=" if tensor_name else ""
    if has_values(input):
        print(f"{label}{input.cpu()}, shape={tuple(input.shape)}, dtype={input.dtype}")


def _save(value: Any, device: torch.device, save_path: str | None = None, overwrite: bool = False) -> None:
    given = Path(save_path or f"tensor_{time.time_ns()}.pt").absolute()
    path = given.with_stem(f"{given.stem}_device_{device.index}")
    torch.save(value, path if overwrite else path.with_stem(f"{path.stem}_{_save_counts[path]}"))
    _save_counts[path] += not overwrite


_SAVING = "*, str? save_path=None, bool overwrite=False) -> ()"


@kernel(f"(Tensor input, {_SAVING}")
def save_npugraph_tensor(input: Tensor, **options: Any) -> None:
    """Saves as print_npugraph_tensor prints.

    The file's name gains the device, and a count unless `overwrite`.
    """
    if has_values(input):
        _save(input.cpu(), input.device, **options)


@kernel(f"(Tensor[] input, {_SAVING}")
def save_npugraph_tensor__tensor_list(input: list[Tensor], **options: Any) -> None:
    if has_values(input[0]):
        _save([tensor.cpu() for tensor in input], input[0].device, **options)
