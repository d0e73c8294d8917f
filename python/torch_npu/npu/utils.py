"""Versions and overflow, and another path to devices and streams."""

import re

import torch

from torch_npu.npu._devices import *  # noqa: F403
from torch_npu.npu.streams import *  # noqa: F403

_TOOLKIT_PARTS = ("CANN", "RUNTIME", "COMPILER", "HCCL", "TOOLKIT", "OPP", "OPP_KERNEL")
_TOOLKIT_VERSION = "8.5.0"


def get_cann_version(module: str = "CANN") -> str:
    """A recent version, so that programs which choose by it take their present-day paths.

    There is no driver.
    """
    return _TOOLKIT_VERSION if module in _TOOLKIT_PARTS else ""


def _release(version: str) -> tuple[int, ...]:
    """Candidates, such as 8.5.RC1, come before 8.5.0."""
    if not (found := re.match(r"(\d+)\.(\d+)\.(\d*)", version)):
        raise RuntimeError(f"{version!r} is not a version such as 8.5.0 or 8.3.RC1")
    return tuple(int(part or -1) for part in found.groups())


def _is_gte_cann_version(version: str, module: str = "CANN") -> bool:
    return _release(get_cann_version(module)) >= _release(version)


def is_support_inf_nan() -> bool:
    return True


def npu_check_overflow(grad: torch.Tensor | float) -> bool:
    return not torch.as_tensor(grad).float().sum().isfinite()
