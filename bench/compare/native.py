"""The C++ half of the comparison: Foothill through its C interface, the memory floor and oneDNN."""

import ctypes
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

DTYPES = {
    0: torch.float32,
    1: torch.float16,
    2: torch.int8,
    3: torch.int32,
    9: torch.int64,
    12: torch.bool,
    27: torch.bfloat16,
}
INT4 = 29  # PyTorch cannot view it.


@dataclass
class Workload:
    bytes_moved: int
    chunks: int
    workspace: int
    has_onednn: bool
    peer: str  # a Python expression, or empty
    outputs: list[str]
    # Views of the very memory that Foothill reads and writes, valid until the next workload is opened.
    tensors: dict[str, torch.Tensor]


def _view(spec: dict[str, Any]) -> torch.Tensor:
    memory = (ctypes.c_char * spec["size"]).from_address(spec["address"])
    flat = torch.frombuffer(memory, dtype=DTYPES[spec["dtype"]])
    return flat.as_strided(spec["shape"], spec["strides"], spec["offset"])


class Native:
    def __init__(self, library: Path) -> None:
        self._library = ctypes.CDLL(str(library))
        self.machine = self._call("DescribeMachine")
        self.workloads: list[str] = self.machine.pop("workloads")

    def open(self, name: str) -> Workload:
        """Also checks Foothill's results against the float64 reference."""
        reply = self._call("OpenWorkload", self.workloads.index(name))
        tensors = {spec["name"]: _view(spec) for spec in reply["tensors"] if spec["dtype"] != INT4}
        outputs = [spec["name"] for spec in reply["tensors"] if spec["is_output"]]
        return Workload(
            reply["bytes"],
            reply["chunks"],
            reply["workspace"],
            reply["has_onednn"],
            reply["peer"],
            outputs,
            tensors,
        )

    def run(self, contender: str) -> None:
        self._call("RunContender", contender.encode())

    def _call(self, name: str, *arguments: object) -> dict[str, Any]:
        function = getattr(self._library, name)
        function.restype = ctypes.c_char_p
        reply: dict[str, Any] = json.loads(function(*arguments))
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return reply
