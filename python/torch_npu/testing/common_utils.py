"""Inputs and skip conditions for tests written for torch_npu."""

import contextlib
import functools
import os
import unittest
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch

from torch_npu import npu

Test = Callable[..., Any]


def get_npu_device() -> str:
    return f"npu:{os.environ.get('SET_NPU_DEVICE', '0')}"


def set_npu_device() -> str:
    npu.set_device(get_npu_device())
    return get_npu_device()


def _with_npu_copy(cpu: torch.Tensor, npu_format: int, device: Any) -> tuple[torch.Tensor, torch.Tensor]:
    copy = cpu.to(get_npu_device() if device is None else device)
    return cpu, copy if npu_format == -1 else torch.ops.npu.npu_format_cast(copy, npu_format)


def create_common_tensor(
    item: Sequence[Any], minValue: float, maxValue: float, device: Any = None
) -> tuple[torch.Tensor, torch.Tensor]:
    """A CPU tensor of uniform draws from NumPy, and its npu copy. `item` is [NumPy dtype, format, shape]."""
    dtype, npu_format, shape = item[:3]
    values = np.random.uniform(minValue, maxValue, shape).astype(dtype)
    return _with_npu_copy(torch.from_numpy(values), npu_format, device)


def create_dtype_tensor(
    shape: Sequence[int],
    dtype: torch.dtype,
    npu_format: int = -1,
    min_value: int = -5,
    max_value: int = 5,
    no_zero: bool = False,
    device: Any = None,
) -> tuple[torch.Tensor, torch.Tensor]:
    """A CPU tensor of uniform draws from PyTorch, and its npu copy."""
    if dtype == torch.bool:
        values = torch.randint(2, tuple(shape)).bool()
    elif dtype.is_floating_point:
        values = torch.empty(tuple(shape)).uniform_(min_value, max_value).to(dtype)
    else:
        lowest = min_value if dtype.is_signed else max(min_value, 0)
        values = torch.randint(lowest, max_value, tuple(shape), dtype=dtype)
    if no_zero:
        values[values == 0] = 1
    return _with_npu_copy(values, npu_format, device)


@contextlib.contextmanager
def freeze_rng_state() -> Iterator[None]:
    """Restores the CPU's and the current npu's generator on exit."""
    with torch.random.fork_rng([npu.current_device()], device_type="npu"):
        yield


def skip_when(reason: Callable[[], str | None]) -> Callable[[Test], Test]:
    """A decorator that skips a test if, when it runs, `reason` gives one."""

    def decorate(test: Test) -> Test:
        @functools.wraps(test)
        def run(*args: Any, **kwargs: Any) -> Any:
            if why := reason():
                raise unittest.SkipTest(why)
            return test(*args, **kwargs)

        return run

    return decorate


def SupportedDevices(supported_devices: Sequence[str]) -> Callable[[Test], Test]:
    """Skips a test unless the chip's family, such as "Ascend910B", is listed."""

    def reason() -> str | None:
        family = npu.get_device_name(0)[: len("Ascend910B")]
        return None if family in supported_devices else f"needs one of {supported_devices}, not {family}"

    return skip_when(reason)


def SkipIfNotGteCANNVersion(version: str, module: str = "CANN") -> Callable[[Test], Test]:
    """Never skips, so that a test fails on whatever Foothill lacks."""
    return lambda test: test
