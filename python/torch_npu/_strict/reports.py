"""Strict mode's warnings, and its account of the operators that the card would hand to the CPU."""

import atexit
import collections
import os
import sys
import traceback
import warnings

import torch

_FRAMEWORKS = {"foothill", "torch", "torch_npu", "torchair"}

_library = torch.library.Library("foothill_strict", "DEF")
_fallback_calls: collections.Counter[str] = collections.Counter()
_first_fallback_at: dict[str, str] = {}


def _users_line() -> tuple[int, str]:
    """Its stack level as the caller sees it, and its file and number."""
    for level, (frame, line) in enumerate(traceback.walk_stack(sys._getframe(1)), start=1):
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _FRAMEWORKS:
            return level, f"{frame.f_code.co_filename}:{line}"
    return 1, "a thread of PyTorch's"


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=_users_line()[0])


def _note_cpu_fallback(operator: str) -> None:
    if os.environ.get("TORCH_NPU_FALLBACK_CPU_DISABLE") == "1":
        raise RuntimeError(
            f"{operator}: strict mode: the card has no kernel for it, and TORCH_NPU_FALLBACK_CPU_DISABLE=1 "
            "forbids running it on the CPU; use another operator, or move the tensors with .cpu()"
        )
    _fallback_calls[operator] += 1
    if operator not in _first_fallback_at:
        _first_fallback_at[operator] = _users_line()[1]
        _warn(
            f"{operator}: the card has no kernel for it, and will fall back to run on the CPU. The values "
            "are right, but each call waits and copies; use another operator where speed matters"
        )


def _list_fallbacks() -> None:
    lines = [f"foothill: operators that the card would hand to the CPU: {len(_fallback_calls)}"]
    for operator, calls in _fallback_calls.most_common():
        lines.append(f"{calls:8} x {operator}, first at {_first_fallback_at[operator]}")
    print("\n".join(lines), file=sys.stderr)


def install() -> None:
    for name, function in {"warn": _warn, "note_cpu_fallback": _note_cpu_fallback}.items():
        _library.define(f"{name}(str text) -> ()")
        _library.impl(name, function, "CompositeExplicitAutograd")
    if os.environ.get("FOOTHILL_LIST_FALLBACKS") == "1":
        atexit.register(_list_fallbacks)
