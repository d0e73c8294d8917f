"""Hints for the card's fusion of a graph's kernels. They are checked, and change no result."""

from typing import Any

__all__ = ["super_kernel_scope_begin", "super_kernel_scope_end"]

_OPTIONS: dict[str, Any] = {
    "optimize_options": {
        **dict.fromkeys(
            (
                "preload_code",
                "split_mode",
                "stream_fusion",
                "constant_codegen",
                "auto_op_parallel",
                "early_start",
            ),
            int,
        ),
        **dict.fromkeys(
            (
                "dcci_before_kernel_start",
                "dcci_after_kernel_end",
                "dcci_disable_on_kernel",
                "ubuf_lock_ignore_kernel",
            ),
            list,
        ),
        "aggressive_opt_strategies": {f"{kind}_breaker_bypass": int for kind in ("event", "value", "task")},
        "opt_extend": str,
    },
    "debug_options": {
        **dict.fromkeys(
            (
                "debug_sync_all",
                "debug_op_exec_trace",
                "debug_cross_core_sync_check",
                "debug_per_op_max_core_num",
            ),
            int,
        ),
        "debug_extend": str,
    },
}


def check_options(given: Any, wanted: Any = _OPTIONS, name: str = "") -> None:
    kind = dict if isinstance(wanted, dict) else wanted
    if not isinstance(given, kind) or (kind is list and not all(isinstance(item, str) for item in given)):
        raise RuntimeError(
            f"{name} is {given!r}, but must be of type {'list[str]' if kind is list else kind.__name__}"
        )
    for key in given if kind is dict else ():
        if key not in wanted:
            raise RuntimeError(f"{name} has no option {key!r}; it has {', '.join(wanted)}")
        check_options(given[key], wanted[key], key)


def super_kernel_scope_begin(scope_name: str | None = None) -> None:
    if scope_name is not None and not scope_name.strip():
        raise RuntimeError("scope_name must be None or a name, but is blank")


super_kernel_scope_end = super_kernel_scope_begin
