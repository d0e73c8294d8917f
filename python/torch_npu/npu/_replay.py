"""Runs recorded steps.

A replay that meets an event which has not been recorded yet stops there, and so does its stream.
"""

import collections
import dataclasses
import threading
from collections.abc import Iterable

import torch
from torch.utils._python_dispatch import _disable_current_modes, _get_current_dispatch_mode

from torch_npu.npu._recording import Recorder, Step, current_recorder

_lock = threading.RLock()
_backlogs: list["_Backlog"] = []


@dataclasses.dataclass
class Signal:
    is_set: bool = False

    def set(self) -> None:
        with _lock:
            self.is_set = True
            for backlog in list(_backlogs):
                backlog.advance()

    def reset(self) -> None:
        self.is_set = False


@dataclasses.dataclass
class Wait:
    """An optional one ends, too, when the host needs what comes after it."""

    signal: Signal
    is_optional: bool = False

    def __call__(self) -> None:
        pass


class _Backlog(Recorder):
    """What a stream still has to do. While there is any, the stream's later operators queue behind it."""

    def __init__(self) -> None:
        super().__init__()
        self.stream = torch.accelerator.current_stream()
        self.queue: collections.deque[Step] = collections.deque()
        self._is_advancing = False

    def is_active(self) -> bool:
        with _lock:  # another thread may be working through the queue
            return bool(self.queue) and torch.accelerator.current_stream() == self.stream

    def add(self, step: Step) -> None:
        with _lock:
            self.queue.append(step)
            self.advance()

    def advance(self, *, ends_optional_waits: bool = False) -> None:
        if self._is_advancing:  # one of its own steps has set a signal
            return
        self._is_advancing = True
        try:
            with _disable_current_modes(), torch.inference_mode(), torch._C._DisableAutocast():
                while self.queue and not _blocks(self.queue[0], ends_optional_waits):
                    self.queue.popleft()()
        except BaseException:
            self.queue.clear()
            raise
        finally:
            self._is_advancing = False
            if self in _backlogs:
                _backlogs.remove(self)
            if self.queue:
                _backlogs.append(self)

    def wait_for_values(self, reason: str) -> None:
        with _lock:
            self.advance(ends_optional_waits=True)
            if self.queue:
                raise RuntimeError(
                    f"A replayed graph waits for an ExternalEvent that has not been recorded, but {reason}. "
                    "The card would hang."
                )


def _blocks(step: Step, ends_optional_waits: bool) -> bool:
    return (
        isinstance(step, Wait) and not step.signal.is_set and not (step.is_optional and ends_optional_waits)
    )


def leave_finished_backlogs() -> None:
    """Only a thread itself can leave a mode, and only outside its operators."""
    while isinstance(mode := _get_current_dispatch_mode(), _Backlog) and not mode.queue:
        mode.__exit__(None, None, None)


def finish_work(stream: torch.Stream | None = None) -> None:
    """For a call that waits for one stream, or for all."""
    if not isinstance(recorder := current_recorder(), _Backlog | None):
        recorder.wait_for_values("synchronize waits for the device")
    with _lock:
        for backlog in list(_backlogs):
            if stream is None or stream == backlog.stream:
                backlog.wait_for_values("synchronize waits for the device")
    leave_finished_backlogs()


def replay(steps: Iterable[Step]) -> None:
    stream = torch.accelerator.current_stream()
    with _lock:
        for backlog in list(_backlogs):
            if backlog.stream == stream:
                backlog.advance(ends_optional_waits=True)
        leave_finished_backlogs()
        if recorder := current_recorder():
            for step in steps:
                recorder.add(step)
            return
        backlog = _Backlog()
        backlog.queue.extend(steps)
        backlog.advance()
        if backlog.queue:
            backlog.__enter__()
