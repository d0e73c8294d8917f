"""torch.npu: the counterpart of torch.cuda."""

import sys
from types import ModuleType
from typing import Any

from torch.backends.cuda import (
    enable_flash_sdp,
    enable_math_sdp,
    enable_mem_efficient_sdp,
    flash_sdp_enabled,
    math_sdp_enabled,
    mem_efficient_sdp_enabled,
    sdp_kernel,
)

from torch_npu.npu import _devices, amp, config, graphs, memory, npu_config, random, streams, utils
from torch_npu.npu._devices import *
from torch_npu.npu._devices import _get_device_index, _is_in_bad_fork, _lazy_call, _lazy_init
from torch_npu.npu._tensor_types import *
from torch_npu.npu.amp.autocast_mode import *
from torch_npu.npu.config import *
from torch_npu.npu.deterministic import *
from torch_npu.npu.graphed_callables import *
from torch_npu.npu.graphs import *
from torch_npu.npu.memory import *
from torch_npu.npu.mstx import mstx
from torch_npu.npu.random import *
from torch_npu.npu.streams import *
from torch_npu.npu.super_kernel import *


def npurt() -> ModuleType:
    return sys.modules["torch_npu._C._npurt"]


def __getattr__(name: str) -> Any:
    if name == "_initialized":  # activation checkpointing saves the generator's state only if this is true
        return _devices.is_initialized()
    if name == "default_generators":
        return tuple(map(random._default_generator, range(_devices.device_count())))
    raise AttributeError(f"module 'torch.npu' has no attribute {name!r}")


def _publish_submodules(package: str) -> None:
    """Makes `from <package>.amp import autocast` find these modules instead of loading second copies."""
    for name, module in list(sys.modules.items()):
        if name.startswith(f"{__name__}."):
            sys.modules[package + name.removeprefix(__name__)] = module
