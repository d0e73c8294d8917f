"""On the card, a configuration file can switch profiling on while a job runs. Here nothing reads one."""

import os
import warnings


def init(path: str) -> None:
    warnings.warn(
        f"Foothill does not read the profiling configuration in {path}; use torch_npu.profiler.profile",
        stacklevel=2,
    )


def step() -> None:
    if path := os.environ.get("PROF_CONFIG_PATH"):
        init(path)
