"""Times rivals in turns, so that a change in the machine's load falls on all of them alike."""

import statistics
import time
from collections.abc import Callable, Mapping

import torch


def median_seconds(
    rivals: Mapping[str, Callable[[], object]], *, rounds: int, calls: int = 1
) -> dict[str, float]:
    samples: dict[str, list[float]] = {name: [] for name in rivals}
    for warm_up in (True, True, *[False] * rounds):
        for name, run in rivals.items():
            started = time.perf_counter()
            for _ in range(calls):
                run()
            if not warm_up:
                samples[name].append((time.perf_counter() - started) / calls)
    return {name: statistics.median(seconds) for name, seconds in samples.items()}


def print_setting() -> None:
    print(f"PyTorch {torch.__version__}, {torch.get_num_threads()} threads")
