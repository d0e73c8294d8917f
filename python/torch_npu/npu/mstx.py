"""Named ranges and marks, which appear in the profiler's trace. Streams and domains do not change where."""

import itertools
import threading
from typing import Any

from torch.profiler import record_function

_numbers = itertools.count(1)
_open_ranges: dict[int, record_function] = {}
_thread = threading.local()


def _is_valid(*texts: object) -> bool:
    return all(isinstance(text, str) and text for text in texts)


class mstx:
    """As on the card, a bad argument gives 0 or -1 and never raises."""

    @staticmethod
    def mark(message: str, stream: Any = None, domain: str = "default") -> None:
        mstx.range_end(mstx.range_start(message, stream, domain))

    @staticmethod
    def range_start(message: str, stream: Any = None, domain: str = "default") -> int:
        if not _is_valid(message, domain):
            return 0
        number = next(_numbers)
        _open_ranges[number] = record_function(message).__enter__()
        return number

    @staticmethod
    def range_end(range_id: int, domain: str = "default") -> None:
        if opened := _open_ranges.pop(range_id, None):
            opened.__exit__(None, None, None)

    @staticmethod
    def range_push(message: str, stream: Any = None, domain: str = "default") -> int:
        """Returns the depth of the range, from 0."""
        if not (number := mstx.range_start(message, stream, domain)):
            return -1
        stack = vars(_thread).setdefault(domain, [])
        stack.append(number)
        return len(stack) - 1

    @staticmethod
    def range_pop(domain: str = "default") -> int:
        if not (stack := vars(_thread).get(domain)):
            return -1
        mstx.range_end(stack.pop())
        return len(stack)

    @staticmethod
    def mstx_range(message: str, stream: Any = None, domain: str = "default") -> record_function:
        """A decorator."""
        return record_function(message)
