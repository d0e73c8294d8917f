"""Streams and events. An operator has finished when its call returns, so nothing here ever waits."""

from typing import Any

import torch

from torch_npu.npu._devices import Device, existing_index

__all__ = [
    "Event",
    "Stream",
    "StreamContext",
    "current_stream",
    "default_stream",
    "is_current_stream_capturing",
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
    npu_stream = 0
    """The aclrtStream for C code. Work on the null stream is in order with every npu operator."""

    def __new__(cls, device: Device = None, priority: int = 0, **identity: int) -> "Stream":
        if identity:
            return super().__new__(cls, **identity)
        return super().__new__(cls, torch.device("npu", existing_index(device)), priority=priority)  # type: ignore

    def record_event(self, event: Any = None) -> Any:
        event = Event() if event is None else event
        event.record(self)
        return event


def current_stream(device: Device = None) -> Stream:
    index = existing_index(device)
    stream_id = torch.accelerator.current_stream(index).stream_id
    return Stream(stream_id=stream_id, device_index=index, device_type=_DEVICE_TYPE)


def default_stream(device: Device = None) -> Stream:
    return Stream(stream_id=0, device_index=existing_index(device), device_type=_DEVICE_TYPE)


def set_stream(stream: torch.Stream | None) -> None:
    if stream is not None:
        torch.accelerator.set_stream(stream)


def is_current_stream_capturing() -> bool:
    """False: there is no graph capture."""
    return False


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
