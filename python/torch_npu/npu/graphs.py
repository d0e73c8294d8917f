"""Capturing operators once, and replaying them on the same memory without the Python between them."""

import contextlib
import itertools
import warnings
from typing import Any

import torch

from torch_npu.npu import _replay, streams, super_kernel
from torch_npu.npu._native_capture import Launches, NativeCapture
from torch_npu.npu._recording import Call, Recorder, Step, TaskGroup, current_recorder, run_in_stream_order

__all__ = [
    "ExternalEvent",
    "NPUGraph",
    "graph",
    "graph_pool_handle",
    "graph_task_group_begin",
    "graph_task_group_end",
    "graph_task_update_begin",
    "graph_task_update_end",
    "is_current_stream_capturing",
]

_UPDATABLE = {
    "npu::npu_fused_infer_attention_score",
    "npu::npu_fused_infer_attention_score_v2",
    "npu::_inner_npu_paged_attention",
}
_pools = itertools.count(1)


class _GraphRecorder(Recorder):
    """It also keeps, in their places among the operators, the launches of C++ extensions."""

    def __init__(self) -> None:
        super().__init__()
        self._allocations: list[torch.UntypedStorage] = []
        self._native: NativeCapture | None = None

    def note_allocation(self, tensor: torch.Tensor) -> None:
        if tensor.device.type == "npu":
            self._allocations.append(tensor.untyped_storage())

    def stream_for_extension(self, usual: int) -> int:
        self._native = self._native or NativeCapture(self._allocations)
        return self._native.stream.value or 0

    def add_launches(self, *, is_last: bool = False) -> None:
        if self._native is not None:
            self.steps.append(self._native.cut(is_last=is_last))

    def add(self, step: Step) -> None:
        self.add_launches()
        self.steps.append(step)


class _Capture(_GraphRecorder):
    def __init__(self) -> None:
        super().__init__()
        self.group_start: int | None = None


class _Update(_GraphRecorder):
    def __init__(self, group: TaskGroup) -> None:
        super().__init__()
        self.group = group


def _leave(recorder: _GraphRecorder) -> None:
    recorder.__exit__(None, None, None)
    recorder.add_launches(is_last=True)
    _replay.leave_finished_backlogs()


def graph_pool_handle() -> tuple[int, int]:
    """A name for memory that graphs share. Here each graph keeps its own."""
    return 0, next(_pools)


def is_current_stream_capturing() -> bool:
    return isinstance(current_recorder(), _Capture)


class NPUGraph:
    def __init__(self) -> None:
        self.auto_dispatch_capture = False
        self._capture: _Capture | None = None
        self.reset()

    def reset(self) -> None:
        """Frees the graph, and the memory that it holds."""
        self._steps: list[Step] | None = None
        self._updatable: list[Call] = []
        self._updated = _replay.Signal()

    def capture_begin(
        self, pool: Any = None, capture_error_mode: str = "global", report_shape: bool = False
    ) -> None:
        if capture_error_mode not in ("global", "thread_local", "relaxed"):
            raise RuntimeError(
                f"capture_error_mode is {capture_error_mode!r}, but must be 'global', 'thread_local' or "
                "'relaxed'"
            )
        if self._steps is not None:
            raise RuntimeError("This NPUGraph already owns a captured graph. Call reset, or make another.")
        if is_current_stream_capturing():
            raise RuntimeError("This thread is already capturing a graph")
        if streams.current_stream() == streams.default_stream():
            raise RuntimeError("NPU graphs must be captured on a non-default stream")
        _replay.leave_finished_backlogs()
        self._pool = pool or graph_pool_handle()
        self._capture = _Capture().__enter__()

    def capture_end(self) -> None:
        if self._capture is None:
            raise RuntimeError("capture_end needs a capture_begin before it")
        capture, self._capture = self._capture, None
        _leave(capture)
        self._steps = steps = capture.steps
        self._updatable = [step for step in steps if isinstance(step, Call) and step.op.name() in _UPDATABLE]
        if self.auto_dispatch_capture and self._updatable:
            first = next(i for i, step in enumerate(steps) if step is self._updatable[0])
            steps[first:first] = _replay.Wait(self._updated, is_optional=True), self._updated.reset

    def _captured(self, caller: str) -> list[Step]:
        if self._steps is None:
            raise RuntimeError(f"Called NPUGraph.{caller} without a preceding successful capture")
        return self._steps

    def replay(self) -> None:
        _replay.replay(self._captured("replay"))

    def pool(self) -> Any:
        self._captured("pool")
        return self._pool

    def update(self, cpu_update_input: list[dict[str, Any]]) -> None:
        """Replaces host arguments of the captured attention calls: one dict for all, or one each. It may
        follow `replay`.
        """
        self._captured("update")
        if not self.auto_dispatch_capture:
            raise RuntimeError("update needs a graph that was captured with auto_dispatch_capture=True")
        calls = self._updatable
        if len(cpu_update_input) not in (1, len(calls)):
            raise RuntimeError(
                f"cpu_update_input has {len(cpu_update_input)} entries, but the graph has {len(calls)} "
                "attention calls"
            )
        known = {argument.name for call in calls for argument in call.op._schema.arguments}
        if calls and (unknown := {name for entry in cpu_update_input for name in entry} - known):
            warnings.warn(
                f"cpu_update_input names {sorted(unknown)}, which no captured attention call takes",
                stacklevel=2,
            )
        for call, entry in zip(calls, itertools.cycle(cpu_update_input)):
            for name, value in entry.items():
                call.replace(name, value)
        self._updated.set()
        _replay.leave_finished_backlogs()

    def super_kernel_optimize(self, optimize_options: Any = None, debug_options: Any = None) -> None:
        options = {"optimize_options": optimize_options, "debug_options": debug_options}
        super_kernel.check_options({name: given for name, given in options.items() if given is not None})

    def register_generator_state(self, generator: torch.Generator) -> None:
        """Nothing is left to do: each replay draws afresh from whichever generators its operators use."""


class graph(contextlib.AbstractContextManager[None]):
    """A context that captures into `npu_graph`. A capture that raises is dropped."""

    def __init__(
        self,
        npu_graph: NPUGraph,
        pool: Any = None,
        stream: torch.Stream | None = None,
        auto_dispatch_capture: bool = False,
        capture_error_mode: str = "global",
    ) -> None:
        self.npu_graph, self._options = npu_graph, (pool, capture_error_mode)
        self._on_stream = streams.stream(streams.Stream() if stream is None else stream)
        npu_graph.auto_dispatch_capture = auto_dispatch_capture

    def __enter__(self) -> None:
        with contextlib.ExitStack() as stack:
            stack.enter_context(self._on_stream)
            self.npu_graph.capture_begin(*self._options)
            stack.callback(self.npu_graph.capture_end)
            self._stack = stack.pop_all()

    def __exit__(self, error_type: Any, *_: object) -> None:
        self._stack.close()
        if error_type is not None:
            self.npu_graph.reset()


class ExternalEvent:
    """An event that a graph can wait for, and that is recorded outside it."""

    def __init__(self) -> None:
        self._signal = _replay.Signal()

    def record(self, stream: torch.Stream | None = None) -> None:
        with streams.stream(stream):
            run_in_stream_order(self._signal.set)
        _replay.leave_finished_backlogs()

    def wait(self, stream: torch.Stream | None = None) -> None:
        with streams.stream(stream):
            _replay.replay([_replay.Wait(self._signal)])

    def reset(self, stream: torch.Stream | None = None) -> None:
        with streams.stream(stream):
            run_in_stream_order(self._signal.reset)


def _current(kind: type[Any], caller: str, needed: str) -> Any:
    if not isinstance(recorder := current_recorder(), kind):
        raise RuntimeError(f"{caller} needs {needed}")
    return recorder


def graph_task_group_begin(stream: torch.Stream) -> None:
    capture = _current(_Capture, "graph_task_group_begin", "a graph that is being captured")
    if capture.group_start is not None:
        raise RuntimeError("graph_task_group_begin: the last task group has not ended")
    capture.add_launches()
    capture.group_start = len(capture.steps)


def graph_task_group_end(stream: torch.Stream) -> TaskGroup:
    """Returns the handle of what was captured since graph_task_group_begin."""
    capture = _current(_Capture, "graph_task_group_end", "a graph that is being captured")
    start, capture.group_start = capture.group_start, None
    if start is None:
        raise RuntimeError("graph_task_group_end needs a graph_task_group_begin before it")
    capture.add_launches()
    group = TaskGroup(capture.steps[start:])
    capture.steps[start:] = [group]
    return group


def graph_task_update_begin(stream: torch.Stream, handle: TaskGroup) -> None:
    if not isinstance(handle, TaskGroup):
        raise TypeError(f"handle is {handle!r}, but must come from graph_task_group_end")
    _Update(handle).__enter__()


def graph_task_update_end(stream: torch.Stream) -> None:
    """What was called since graph_task_update_begin replaces the task group."""
    update = _current(_Update, "graph_task_update_end", "a graph_task_update_begin before it")
    _leave(update)
    new, old = (sum(not isinstance(step, Launches) for step in part.steps) for part in (update, update.group))
    if new != old:
        raise RuntimeError(f"The update has {new} operators, but its task group has {old}")
    update.group.steps = update.steps
