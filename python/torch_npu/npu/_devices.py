"""Counting, choosing and describing devices."""

import dataclasses
import os
import platform
import re
from collections.abc import Callable
from typing import Any
from uuid import NAMESPACE_OID, UUID, uuid5

import torch

from foothill import _native
from torch_npu.npu import _replay

__all__ = [
    "can_device_access_peer",
    "current_device",
    "device",
    "device_count",
    "device_of",
    "get_device_capability",
    "get_device_name",
    "get_device_properties",
    "get_soc_version",
    "init",
    "is_available",
    "is_bf16_supported",
    "is_initialized",
    "set_device",
    "synchronize",
]

Device = torch.device | str | int | None

unavailable_because: str | None = None


def _constant_when_compiled(function: Any) -> Any:
    # What torch.compiler.assume_constant_result does, without importing the compiler.
    function._dynamo_marked_constant = True
    return function


@_constant_when_compiled
def device_count() -> int:
    return 0 if unavailable_because else _native.device_count()


@_constant_when_compiled
def is_available() -> bool:
    return device_count() > 0


def init() -> None:
    """Raises RuntimeError, with the reason, if there is no device."""
    if not is_available():
        raise RuntimeError(f"There is no npu device. {unavailable_because or 'None is visible.'}")


_lazy_init = init


def _lazy_call(function: Callable[[], object], **_options: Any) -> None:
    """There is no initialisation to wait for."""
    if is_available():
        function()


def is_initialized() -> bool:
    """Whether this process has put anything on a device."""
    return not unavailable_because and torch._C._accelerator_isAllocatorInitialized()


def _is_in_bad_fork() -> bool:
    with torch._C._DisableTorchDispatch():  # torch.manual_seed asks, under FakeTensorMode too
        return not unavailable_because and torch.ops.foothill_bridge.in_bad_fork()


def index_of(device: Device) -> int:
    """The index that `device` names, which need not exist. None and "npu" name the current device."""
    if isinstance(device, int):
        return device
    if device is None:
        return current_device()
    device = torch.device(device)
    if device.type != "npu":
        raise ValueError(f"Expected a npu device, but got: {device}")
    return current_device() if device.index is None else device.index


def _get_device_index(device: Device, optional: bool = False, allow_cpu: bool = False) -> int:
    return -1 if allow_cpu and str(device) == "cpu" else index_of(device)


def existing_index(device: Device, error: type[Exception] = RuntimeError, role: str = "device") -> int:
    init()
    index = index_of(device)
    if not 0 <= index < device_count():
        raise error(
            f"Invalid {role} id: there is no device npu:{index}: the device count is {device_count()} "
            "(set FOOTHILL_DEVICE_COUNT for more)"
        )
    return index


def current_device() -> int:
    if unavailable_because:
        init()
    return torch.accelerator.current_device_index()


def set_device(device: Device) -> None:
    """Makes `device` the calling thread's current one. A negative index does nothing."""
    if index_of(device) >= 0:
        torch.accelerator.set_device_index(existing_index(device))


class device:
    """A context in which `device` is the current one. None or a negative index does nothing."""

    def __init__(self, device: Device) -> None:
        self.idx = index_of(device)
        self.prev_idx = -1

    def __enter__(self) -> None:
        self.prev_idx = current_device()
        set_device(self.idx)

    def __exit__(self, *_: object) -> None:
        set_device(self.prev_idx)


class device_of(device):
    """A context in which the device of a tensor or storage is the current one, if it is an npu."""

    def __init__(self, obj: Any) -> None:
        super().__init__(obj.device if obj.device.type == "npu" else -1)


def synchronize(device: Device = None) -> None:
    index = existing_index(device)
    _replay.finish_work()
    torch.accelerator.synchronize(index)
    if is_initialized():
        _native.synchronize_device()


@_constant_when_compiled
def is_bf16_supported(including_emulation: bool = True) -> bool:
    return True


def can_device_access_peer(device: Device, peer_device: Device) -> bool:
    return existing_index(device, AssertionError) != existing_index(
        peer_device, AssertionError, "peer device"
    )


def get_device_name(device: Device = None) -> str:
    existing_index(device, AssertionError)
    return _native.chip_name()


def get_device_capability(device: Any = None) -> tuple[int, ...] | None:
    """None, unless TORCH_NPU_DEVICE_CAPABILITY has one, such as "8.0", for code that was written for CUDA."""
    version = re.fullmatch(r"(\d+)\.(\d+)", os.environ.get("TORCH_NPU_DEVICE_CAPABILITY", ""))
    return tuple(map(int, version.groups())) if version else None


def get_soc_version() -> int:
    """torch_npu's number for Ascend910B1, the chip that Foothill reports."""
    return 220


@dataclasses.dataclass(frozen=True)
class DeviceProperties:
    """The memory is the host's. The other figures describe the reported chip."""

    name: str
    total_memory: int
    cube_core_num: int = 24
    vector_core_num: int = 48
    L2_cache_size: int = 192 << 20
    uuid: UUID | None = None
    # CUDA's, which the card has no values for.
    major = minor = is_multi_gpu_board = is_integrated = warp_size = gcnArchName = None
    max_threads_per_multi_processor = regs_per_multiprocessor = None


def get_device_properties(device: Device = None) -> DeviceProperties:
    name = get_device_name(device)
    index = index_of(device)
    return DeviceProperties(
        name,
        torch.accelerator.get_memory_info(index)[1],
        uuid=uuid5(NAMESPACE_OID, f"{platform.node()} npu:{index}"),
    )
