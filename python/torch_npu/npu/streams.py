"""Streams and events.

An operator has finished when its call returns, so only a replayed graph can be waited for.
"""

from typing import Any

import torch

from foothill import _native
from torch_npu.npu import _replay
from torch_npu.npu._devices import Device, existing_index

__all__ = [
    "Event",
    "Stream",
    "StreamContext",
    "current_stream",
    "default_stream",
    "set_stream",
    "stream",
]

_DEVICE_TYPE = int(torch._C._autograd.DeviceType.PrivateUse1.value)


class Event(torch.Event):
    def __new__(
        cls, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False
    ) -> "Event":
        if interprocess:
            raise NotImplementedError("Foothill's events cannot be shared between processes")
        return super().__new__(cls, "npu", enable_timing=enable_timing, blocking=blocking)  # type: ignore

    def elapsed_time(self, end_event: torch.Event) -> float:
        """The milliseconds from this event's recording to `end_event`'s."""
        # torch.Event measures only up to an event of exactly its own class, so measure both up to one.
        now = torch.Event("npu", enable_timing=True)
        now.record()
        return torch.Event.elapsed_time(self, now) - torch.Event.elapsed_time(end_event, now)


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

    def synchronize(self) -> None:
        _replay.finish_work(self)

    def record_event(self, event: Any = None) -> Any:
        event = Event() if event is None else event
        event.record(self)
        return event


def _stream_with(stream_id: int, device_index: int) -> Stream:
    return torch.Stream.__new__(
        Stream, stream_id=stream_id, device_index=device_index, device_type=_DEVICE_TYPE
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
