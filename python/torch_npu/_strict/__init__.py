"""Strict mode: reports what runs here but would fail on the card. The rules are in the bridge's `strict`."""

import functools
from pathlib import Path
from typing import Any

import torch

from torch_npu import distributed
from torch_npu._strict import reports


def _card_kernels() -> list[str]:
    lines = Path(__file__).with_name("card_kernels.txt").read_text().splitlines()
    entries = (word.partition(".") for line in lines if not line.startswith("#") for word in line.split())
    return [
        f"aten::{name}.{overload}".removesuffix(".default")
        for name, _, overloads in entries
        for overload in (overloads or "default").split(",")
    ]


def _watch_tolist() -> None:
    """It reads a tensor's memory without an operator."""
    tolist = torch.Tensor.tolist

    @functools.wraps(tolist)
    def checked_tolist(self: torch.Tensor) -> Any:
        if type(self) is torch.Tensor and self.is_cpu:
            with torch._C._DisableTorchDispatch(), torch._C.DisableTorchFunction():
                torch.ops.foothill_bridge.warn_if_early("Tensor.tolist", self)
        return tolist(self)

    torch.Tensor.tolist = checked_tolist  # type: ignore[assignment,method-assign]


@functools.cache
def enter() -> None:
    reports.install()
    torch.ops.foothill_bridge.enter_strict_mode(_card_kernels())
    _watch_tolist()
    distributed.hide_hccl_from_cpu()
