"""Calls Foothill's C operators: `aclnn.SwiGlu(x, dim, out)` takes what `aclnnSwiGluGetWorkspaceSize` does.

A call has finished when it returns. On fake tensors it does nothing.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch._subclasses import FakeTensor

from torch_npu._operators.refusals import ArgumentError


def has_values(tensor: Tensor) -> bool:
    return type(tensor) is not FakeTensor and not tensor.is_meta


def __getattr__(name: str) -> Callable[..., None]:
    launcher = getattr(torch.ops.foothill_aclnn, f"aclnn{name}").default

    def launch(*arguments: Any) -> None:
        # The first is a tensor or a list of them, or else the last is.
        first = arguments[0][0] if isinstance(arguments[0], list) and arguments[0] else arguments[0]
        if not has_values(first if isinstance(first, Tensor) else arguments[-1]):
            return
        try:
            launcher(*arguments)
        except torch.OutOfMemoryError:
            raise
        except RuntimeError as error:
            raise ArgumentError(str(error)) from None

    globals()[name] = launch
    return launch
