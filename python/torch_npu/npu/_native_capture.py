"""Captures what a C++ extension launches outside an operator, on a stream of the C runtime's."""

import ctypes
import weakref

from foothill import _native

_RELAXED = 2  # aclmdlRICaptureMode


def _call(function: str, *arguments: object) -> None:
    _native.require(getattr(_native.load("ascendcl"), function)(*arguments) == 0)


class Launches:
    """A stretch of the stream's work, with the memory that it may use."""

    def __init__(self, graph: ctypes.c_void_p, memory: object) -> None:
        self._graph, self._memory = graph, memory
        weakref.finalize(self, _native.load("ascendcl").aclmdlRIDestroy, graph)

    def __call__(self) -> None:
        _native.enter_device()
        _call("aclmdlRIExecuteAsync", self._graph, None)


class NativeCapture:
    def __init__(self, memory: object) -> None:
        self._memory = memory
        self.stream = ctypes.c_void_p()
        _call("aclrtCreateStream", ctypes.byref(self.stream))
        _call("aclmdlRICaptureBegin", self.stream, _RELAXED)

    def cut(self, *, is_last: bool = False) -> Launches:
        """Gives what has been launched since the last cut."""
        graph = ctypes.c_void_p()
        _call("aclmdlRICaptureEnd", self.stream, ctypes.byref(graph))
        launches = Launches(graph, self._memory)
        if is_last:
            _call("aclrtDestroyStream", self.stream)
        else:
            _call("aclmdlRICaptureBegin", self.stream, _RELAXED)
        return launches
