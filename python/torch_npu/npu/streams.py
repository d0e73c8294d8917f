"""Streams and events.

An operator has finished when its call returns, so only a replayed graph can be waited for.
"""

import functools
import time
from typing import Any, cast

import torch

from foothill import _native
from torch_npu.npu import _replay
from torch_npu.npu._devices import Device, existing_index

__all__ = [
    "Event",
    "ExternalStream",
    "Stream",
    "StreamContext",
    "current_stream",
    "default_stream",
    "get_sync_debug_mode",
    "set_stream",
    "set_sync_debug_mode",
    "stream",
]

_DEVICE_TYPE = int(torch._C._autograd.DeviceType.PrivateUse1.value)
_SYNC_DEBUG_MODES = ("default", "warn", "error")


@functools.cache
def _landmark() -> tuple[torch.Event, int]:
    """torch.Event measures only up to an event of exactly its own class, such as this one."""
    event = torch.Event("npu", enable_timing=True)
    event.record()
    return event, time.monotonic_ns()


class Event(torch.Event):
    def __new__(
        cls, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False
    ) -> "Event":
        if interprocess:
            raise NotImplementedError("Foothill's events cannot be shared between processes")
        return super().__new__(cls, "npu", enable_timing=enable_timing, blocking=blocking)  # type: ignore

    def elapsed_time(self, end_event: torch.Event) -> float:
        """The milliseconds from this event's recording to `end_event`'s."""
        landmark, _ = _landmark()
        return torch.Event.elapsed_time(self, landmark) - torch.Event.elapsed_time(end_event, landmark)

    def recorded_time(self) -> int:
        """When it was recorded, in microseconds of the monotonic clock."""
        landmark, nanoseconds = _landmark()
        return round(nanoseconds / 1e3 - torch.Event.elapsed_time(self, landmark) * 1e3)

    def __repr__(self) -> str:
        return f"<torch_npu.npu.Event {self.event_id:#x}>"


class Stream(torch.Stream):
    def __new__(
        cls, device: Device = None, priority: int = 0, is_sync_launch: bool = False, **identity: int
    ) -> "Stream":
        if not identity:
            return super().__new__(cls, torch.device("npu", existing_index(device)), priority=priority)  # type: ignore
        existing_index(identity.get("device_index", 0))
        with torch._C._DisableTorchDispatch():
            last = torch.ops.foothill_bridge.last_stream_id()
        if identity.get("device_type") != _DEVICE_TYPE or not 0 <= identity.get("stream_id", 0) <= last:
            raise RuntimeError(f"There is no npu stream with {identity}")
        return super().__new__(cls, **identity)

    @property
    def npu_stream(self) -> int:
        """The aclrtStream for C code.

        Each is a name of the null stream, where work is in order with every npu operator.
        """
        return _native.null_stream_alias(self.stream_id) if self.stream_id else 0

    def __repr__(self) -> str:
        return f"<torch_npu.npu.Stream device={self.device} stream_id={self.stream_id}>"

    def synchronize(self) -> None:
        _replay.finish_work(self)
        super().synchronize()

    def record_event(self, event: Any = None) -> Any:
        event = Event() if event is None else event
        event.record(self)
        return event


class ExternalStream(Stream):
    """An aclrtStream that C code owns. An operator on it first waits for what that code has queued."""

    def __new__(cls, stream_ptr: int, device: Device = None) -> "ExternalStream":
        if not isinstance(stream_ptr, int) or stream_ptr <= 0:
            raise ValueError(f"stream_ptr is {stream_ptr!r}, but must be the address of an aclrtStream")
        return cast(ExternalStream, _stream_with(-stream_ptr, existing_index(device)))

    @property
    def npu_stream(self) -> int:
        return -self.stream_id

    def synchronize(self) -> None:
        raise RuntimeError("NPUStream::synchronize refuses an external stream; use torch.npu.synchronize")

    def query(self) -> bool:
        raise RuntimeError("Cannot query an external stream")


def _stream_with(stream_id: int, device_index: int) -> Stream:
    kind = ExternalStream if stream_id < 0 else Stream
    return torch.Stream.__new__(
        kind, stream_id=stream_id, device_index=device_index, device_type=_DEVICE_TYPE
    )


def current_stream(device: Device = None) -> Stream:
    index = existing_index(device)
    return _stream_with(torch.accelerator.current_stream(index).stream_id, index)


def default_stream(device: Device = None) -> Stream:
    return _stream_with(0, existing_index(device))


def set_stream(stream: torch.Stream | None) -> None:
    if stream is not None:
        torch.accelerator.set_stream(stream)


class StreamContext:
    """A context in which `stream` and its device are the current ones. None does nothing."""

    def __init__(self, stream: torch.Stream | None) -> None:
        self.stream = stream
        self._to_restore: list[Stream] = []

    def __enter__(self) -> None:
        if self.stream is not None:
            self._to_restore = [current_stream(self.stream.device), current_stream()]
            set_stream(self.stream)

    def __exit__(self, *_: object) -> None:
        for previous in self._to_restore:
            set_stream(previous)


def stream(stream: torch.Stream | None) -> StreamContext:
    return StreamContext(stream)


def set_sync_debug_mode(debug_mode: int | str) -> None:
    """Makes calls that wait for values, such as `item` and `cpu`, warn (1) or raise (2)."""
    if isinstance(debug_mode, str) and debug_mode not in _SYNC_DEBUG_MODES:
        raise RuntimeError("invalid value of debug_mode, expected one of `default`, `warn`, `error`")
    mode = _SYNC_DEBUG_MODES.index(debug_mode) if isinstance(debug_mode, str) else debug_mode
    if mode not in range(len(_SYNC_DEBUG_MODES)):
        raise RuntimeError("invalid value of debug_mode, expected one of 0,1,2")
    torch.ops.foothill_bridge.set_sync_debug_mode(mode)


def get_sync_debug_mode() -> int:
    return torch.ops.foothill_bridge.sync_debug_mode()
