"""Operators on where a tensor's elements are kept."""

import torch
from torch import Tensor
from torch._prims_common import compute_required_storage_length

from torch_npu._operators.refusals import require
from torch_npu._operators.registry import composite, kernel


@kernel("(Tensor self) -> int")
def get_storage_size(self: Tensor) -> int:
    """The number of elements in the tensor's storage. No format pads it here."""
    return self.untyped_storage().nbytes() // self.element_size()


@kernel("(Tensor dst, Tensor src, int index) -> int")
def npu_change_data_ptr(dst: Tensor, src: Tensor, index: int) -> int:
    """Makes dst's storage a part of src's, from element `index` on. No values are copied."""
    require(
        dst.dtype == src.dtype and dst.device == src.device,
        f"dst is {dst.dtype} on {dst.device}, but src is {src.dtype} on {src.device}",
    )
    size, room = get_storage_size(dst), get_storage_size(src)
    require(
        0 <= index <= room - size,
        f"dst has {size} elements, which do not fit at index {index} of src's {room}",
    )
    needed = compute_required_storage_length(dst.shape, dst.stride(), int(dst.storage_offset()))
    require(needed <= size, f"dst reaches element {needed - 1} of a storage that has only {size}")
    torch.ops.foothill_bridge.point_into(dst, src, index * src.element_size())
    return 0


@composite("(int[] size, *, ScalarType? dtype=None, Device? device=None) -> Tensor")
def empty_with_swapped_memory(
    size: list[int], *, dtype: torch.dtype | None = None, device: torch.device | None = None
) -> Tensor:
    """An npu tensor in the host's memory, as all are here."""
    return torch.empty(size, dtype=dtype, device=device or "npu")
