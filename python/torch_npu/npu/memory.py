"""Memory statistics. Reserved memory equals allocated memory, because no device keeps a pool of its own."""

import collections
import itertools
from typing import Any

import torch

from torch_npu.npu._devices import Device, existing_index, is_initialized

__all__ = [
    "caching_allocator_alloc",
    "caching_allocator_delete",
    "empty_cache",
    "get_allocator_backend",
    "get_per_process_memory_fraction",
    "host_empty_cache",
    "host_memory_stats",
    "ipc_collect",
    "max_memory_allocated",
    "max_memory_cached",
    "max_memory_reserved",
    "mem_get_info",
    "memory_allocated",
    "memory_cached",
    "memory_reserved",
    "memory_stats",
    "memory_stats_as_nested_dict",
    "memory_summary",
    "reset_accumulated_host_memory_stats",
    "reset_accumulated_memory_stats",
    "reset_max_memory_allocated",
    "reset_max_memory_cached",
    "reset_peak_host_memory_stats",
    "reset_peak_memory_stats",
    "set_per_process_memory_fraction",
]


_HISTORY = ("current", "peak", "allocated", "freed")

_raw_blocks: dict[int, torch.UntypedStorage] = {}
_fractions: dict[int, float] = {}


def get_allocator_backend() -> str:
    return "native"


def caching_allocator_alloc(size: int, device: Device = None, stream: Any = None) -> int:
    """The address of so many bytes, which stay until caching_allocator_delete."""
    block = torch.empty(size, dtype=torch.uint8, device=f"npu:{existing_index(device)}").untyped_storage()
    _raw_blocks[block.data_ptr()] = block
    return block.data_ptr()


def caching_allocator_delete(mem_ptr: int) -> None:
    if _raw_blocks.pop(mem_ptr, None) is None and mem_ptr:
        raise RuntimeError(f"{mem_ptr:#x} is not a live result of caching_allocator_alloc")


def empty_cache() -> None:
    if is_initialized():
        torch.accelerator.empty_cache()


def host_empty_cache() -> None:
    """Pinned memory is not cached here."""


def ipc_collect() -> None:
    """Shared memory is freed with its last tensor, in whichever process."""


def set_per_process_memory_fraction(fraction: float, device: Device = None) -> None:
    """Beyond this share of the device's total, allocations raise torch.OutOfMemoryError."""
    if not isinstance(fraction, float):
        raise TypeError("Invalid type for fraction argument, must be `float`")
    if not 0 <= fraction <= 1:
        raise ValueError(f"Invalid fraction value: {fraction}. Allowed range: 0~1")
    torch.ops.foothill_bridge.limit_memory(existing_index(device), int(fraction * mem_get_info(device)[1]))
    _fractions[existing_index(device)] = fraction


def get_per_process_memory_fraction(device: Device = None) -> float:
    return _fractions.get(existing_index(device), 1.0)


def mem_get_info(device: Device = None) -> tuple[int, int]:
    """The free and the total bytes."""
    return torch.accelerator.get_memory_info(existing_index(device))


def memory_stats(device: Device = None) -> collections.OrderedDict[str, Any]:
    return torch.accelerator.memory_stats(existing_index(device))


def memory_stats_as_nested_dict(device: Device = None) -> dict[str, Any]:
    return torch._C._accelerator_getDeviceStats(existing_index(device))


def host_memory_stats() -> collections.OrderedDict[str, int]:
    """Of pinned memory. All of it is active."""
    figures = torch.ops.foothill_bridge.pinned_statistics() * 2
    names = itertools.product(("allocations", "allocated_bytes", "active_requests", "active_bytes"), _HISTORY)
    return collections.OrderedDict(sorted(zip(map(".".join, names), figures, strict=True)))


def reset_peak_host_memory_stats() -> None:
    torch.ops.foothill_bridge.reset_pinned_statistics(True)


def reset_accumulated_host_memory_stats() -> None:
    torch.ops.foothill_bridge.reset_pinned_statistics(False)


def memory_allocated(device: Device = None) -> int:
    return memory_stats(device).get("allocated_bytes.all.current", 0)


def max_memory_allocated(device: Device = None) -> int:
    return memory_stats(device).get("allocated_bytes.all.peak", 0)


def memory_summary(device: Device = None, abbreviated: bool = False) -> str:
    """A table in the card's layout. It has no rows for pools, so `abbreviated` leaves it as it is."""
    stats = collections.defaultdict(int, memory_stats(device))
    failures = f"NPU OOMs: {stats['num_ooms']:<13} |{'':8}npuMalloc retries: {stats['num_alloc_retries']}"
    lines = ["=" * 75, f"{'':18}PyTorch NPU memory summary, device ID {existing_index(device)}", "-" * 75]
    lines += [f"{'':12}{failures}", "=" * 75]
    lines += ["        Metric         | Cur Usage  | Peak Usage | Tot Alloc  | Tot Freed", "-" * 75]
    for title, name in (("Allocated memory (KiB)", "allocated_bytes"), ("Allocations", "allocation")):
        unit = 1024 if name.endswith("bytes") else 1
        figures = (f"{stats[f'{name}.all.{moment}'] // unit:>11} " for moment in _HISTORY)
        lines.append("|".join([f" {title:22}", *figures]))
    return "".join(f"|{line:75}|\n" for line in [*lines, "=" * 75])


def reset_peak_memory_stats(device: Device = None) -> None:
    if is_initialized():
        torch.accelerator.reset_peak_memory_stats(existing_index(device))


def reset_accumulated_memory_stats(device: Device = None) -> None:
    if is_initialized():
        torch.accelerator.reset_accumulated_memory_stats(existing_index(device))


memory_reserved = memory_cached = memory_allocated
max_memory_reserved = max_memory_cached = max_memory_allocated
reset_max_memory_allocated = reset_max_memory_cached = reset_peak_memory_stats
