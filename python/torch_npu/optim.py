"""The fused optimizer that transformers imports by name."""

from collections.abc import Iterable
from typing import Any

import torch


class NpuFusedAdamW(torch.optim.AdamW):
    """AdamW on PyTorch's fused kernel."""

    def __init__(self, params: Iterable[Any], *args: Any, **options: Any) -> None:
        super().__init__(params, *args, **{"fused": True, **options})
