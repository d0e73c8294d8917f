"""The class of the backend "hccl"."""

import dataclasses
from datetime import timedelta
from typing import Any

import torch


class _MatchesByName(type):
    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, torch._C._distributed_c10d.Backend) and value.name() == "hccl"


class ProcessGroupHCCL(metaclass=_MatchesByName):
    @dataclasses.dataclass
    class Options:
        """What `pg_options` takes. They tune the card's transport, and Gloo has no use for them."""

        is_high_priority_stream: bool = False
        hccl_config: dict[str, Any] = dataclasses.field(default_factory=dict)
        _timeout: timedelta | None = None
