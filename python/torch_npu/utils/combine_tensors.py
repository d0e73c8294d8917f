"""Tensors that lie end to end in one buffer, so that an optimizer can update them with one operator."""

from collections.abc import Sequence

import torch
from torch import Tensor

from torch_npu._operators.storage import get_storage_size, npu_change_data_ptr


def npu_combine_tensors(list_of_tensor: Sequence[Tensor], require_copy_value: bool = True) -> Tensor | None:
    """Moves the tensors' storages into a new flat tensor, and returns that.

    Without the copy they hold zeros.
    """
    if not list_of_tensor:
        return None
    first = list_of_tensor[0]
    for place, tensor in enumerate(list_of_tensor):
        if tensor is None or tensor.device.type != "npu" or not tensor.is_contiguous():
            raise RuntimeError(f"Tensor {place} to combine is not a contiguous npu tensor")
        if (tensor.dtype, tensor.device) != (first.dtype, first.device):
            raise RuntimeError(f"Tensor {place} to combine differs from the first in its dtype or device")
    combined, start = first.new_zeros(sum(map(get_storage_size, list_of_tensor))), 0
    for tensor in list_of_tensor:
        size = get_storage_size(tensor)
        if require_copy_value:
            combined[start : start + size] = tensor.detach().as_strided((size,), (1,), 0)
        npu_change_data_ptr(tensor, combined, start)
        start += size
    return combined


def get_part_combined_tensor(combined_tensor: Tensor | None, index: int, size: int) -> Tensor | None:
    if combined_tensor is None or size == 0:
        return None
    part = combined_tensor.new_empty(size)
    npu_change_data_ptr(part, combined_tensor, index)
    return part


def is_combined_tensor_valid(combined_tensor: Tensor | None, list_of_tensor: Sequence[Tensor | None]) -> bool:
    """Whether the tensors all still lie in the buffer."""
    if combined_tensor is None:
        return not list_of_tensor
    inside = range(combined_tensor.data_ptr(), combined_tensor.data_ptr() + combined_tensor.nbytes)
    return all(isinstance(tensor, torch.Tensor) and tensor.data_ptr() in inside for tensor in list_of_tensor)
