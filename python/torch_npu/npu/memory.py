"""Memory statistics. Reserved memory equals allocated memory, because no device keeps a pool of its own."""

import collections
from typing import Any

import torch

from torch_npu.npu._devices import Device, existing_index, is_initialized

__all__ = [
    "empty_cache",
    "host_empty_cache",
    "ipc_collect",
    "max_memory_allocated",
    "max_memory_cached",
    "max_memory_reserved",
    "mem_get_info",
    "memory_allocated",
    "memory_cached",
    "memory_reserved",
    "memory_stats",
    "memory_summary",
    "reset_accumulated_memory_stats",
    "reset_max_memory_allocated",
    "reset_max_memory_cached",
    "reset_peak_memory_stats",
    "set_per_process_memory_fraction",
]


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


def mem_get_info(device: Device = None) -> tuple[int, int]:
    """The free and the total bytes."""
    return torch.accelerator.get_memory_info(existing_index(device))


def memory_stats(device: Device = None) -> collections.OrderedDict[str, Any]:
    return torch.accelerator.memory_stats(existing_index(device))


def memory_allocated(device: Device = None) -> int:
    return memory_stats(device).get("allocated_bytes.all.current", 0)


def max_memory_allocated(device: Device = None) -> int:
    return memory_stats(device).get("allocated_bytes.all.peak", 0)


def memory_summary(device: Device = None, abbreviated: bool = False) -> str:
    now, peak = memory_allocated(device), max_memory_allocated(device)
    return f"npu:{existing_index(device)}: {now} bytes allocated, {peak} at the peak"


def reset_peak_memory_stats(device: Device = None) -> None:
    if is_initialized():
        torch.accelerator.reset_peak_memory_stats(existing_index(device))


def reset_accumulated_memory_stats(device: Device = None) -> None:
    if is_initialized():
        torch.accelerator.reset_accumulated_memory_stats(existing_index(device))


memory_reserved = memory_cached = memory_allocated
max_memory_reserved = max_memory_cached = max_memory_allocated
reset_max_memory_allocated = reset_max_memory_cached = reset_peak_memory_stats
