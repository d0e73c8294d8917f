"""Recording a trace, and writing it where the card's tools look."""

import csv
import enum
import os
import socket
from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

import torch
from torch.profiler import ProfilerAction


class ProfilerActivity(enum.Enum):
    CPU = 0
    NPU = 1


def supported_activities() -> set[ProfilerActivity]:
    return set(ProfilerActivity)


def schedule(
    wait: int, active: int, warmup: int = 0, repeat: int = 0, skip_first: int = 0, skip_first_wait: int = 0
) -> Callable[[int], ProfilerAction]:
    """PyTorch's, with its arguments in torch_npu's order."""
    return torch.profiler.schedule(
        wait=wait,
        warmup=warmup,
        active=active,
        repeat=repeat,
        skip_first=skip_first,
        skip_first_wait=skip_first_wait,
    )


class profile(torch.profiler.profile):
    """Takes the keywords of torch.profiler.profile. Either activity records every operator."""

    def __init__(
        self, *, activities: Iterable[Any] | None = None, experimental_config: Any = None, **options: Any
    ) -> None:
        super().__init__(
            activities=[torch.profiler.ProfilerActivity.CPU],
            **{name: value for name, value in options.items() if value is not None},
        )


def _write_operators(profiler: profile, path: Path) -> None:
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["Name", "Input Shapes", "Host Self Duration(us)", "Host Total Duration(us)"])
        for event in profiler.events() or []:
            shapes = ";".join(",".join(map(str, shape)) for shape in event.input_shapes or [])
            table.writerow(
                [event.name, shapes, f"{event.self_cpu_time_total:.3f}", f"{event.cpu_time_total:.3f}"]
            )


def tensorboard_trace_handler(
    dir_name: str | None = None,
    worker_name: str | None = None,
    analyse_flag: bool = True,
    async_mode: bool = False,
) -> Callable[[profile], None]:
    """Writes `<worker>_<time>_ascend_pt/ASCEND_PROFILER_OUTPUT`, with trace_view.json and
    operator_details.csv.

    There is no raw data to analyse later, so it does that at once, whatever the last two arguments say.
    """

    def write(profiler: profile) -> None:
        worker = worker_name or f"{socket.gethostname()}_{os.getpid()}"
        root = Path(dir_name or os.environ.get("ASCEND_WORK_PATH", "."))
        folder = root / f"{worker}_{datetime.now():%Y%m%d%H%M%S%f}_ascend_pt" / "ASCEND_PROFILER_OUTPUT"
        folder.mkdir(parents=True)
        profiler.export_chrome_trace(str(folder / "trace_view.json"))
        _write_operators(profiler, folder / "operator_details.csv")

    return write


def analyse(profiler_path: str, *_settings: Any, **_named_settings: Any) -> None:
    """The handler has analysed its traces already."""
    if not Path(profiler_path).is_dir():
        raise RuntimeError(f"profiler_path {profiler_path!r} is not a folder")
