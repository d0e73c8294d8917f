"""torch.npu: the counterpart of torch.cuda."""

import sys
from typing import Any

from torch_npu.npu import _devices, amp, config, memory, random, streams
from torch_npu.npu._devices import *
from torch_npu.npu._devices import _is_in_bad_fork, _lazy_init
from torch_npu.npu._tensor_types import *
from torch_npu.npu.amp import get_amp_supported_dtype
from torch_npu.npu.config import is_jit_compile_false, set_compile_mode, set_option, use_compatible_impl
from torch_npu.npu.memory import *
from torch_npu.npu.random import *
from torch_npu.npu.streams import *


def __getattr__(name: str) -> Any:
    if name == "_initialized":  # activation checkpointing saves the generator's state only if this is true
        return _devices.is_initialized()
    if name == "default_generators":
        return tuple(map(random._default_generator, range(_devices.device_count())))
    raise AttributeError(f"module 'torch.npu' has no attribute {name!r}")


def _publish_submodules(package: str) -> None:
    """Makes `from <package>.amp import autocast` find these modules instead of loading second copies."""
    for module in (amp, config, memory, random, streams):
        sys.modules[f"{package}.{module.__name__.rpartition('.')[2]}"] = module
