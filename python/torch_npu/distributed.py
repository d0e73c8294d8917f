"""Registers the backend "hccl", which the bridge builds on Gloo and hands CPU aliases of npu tensors."""

import atexit
import functools
import time
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist


def is_hccl_available() -> bool:
    return dist.is_available() and dist.is_gloo_available()


def _name_communicator(self: Any, rank: int, init_comm: bool = True) -> str:
    """A name for the backend's group, which all its ranks share."""
    for group in dist.distributed_c10d._world.pg_names:
        if (
            self.name() == "hccl"
            and torch.device("npu") in group._device_types
            and group._get_backend(torch.device("npu")) is self
        ):
            return f"hccl_group_{group.group_name}"
    raise RuntimeError('get_hccl_comm_name needs the "hccl" backend of a group that still exists')


def _create_group(store: Any, rank: int, size: int, timeout: timedelta) -> Any:
    holder = dist.ProcessGroup(store, rank, size)
    gloo = dist.ProcessGroupGloo(store, rank, size, timeout)
    holder._register_backend(torch.device("cpu"), dist.ProcessGroup.BackendType.GLOO, gloo)
    torch.ops.foothill_bridge.add_hccl_beside_gloo(holder.boxed())
    return holder._get_backend(torch.device("npu"))


def _serve_cpu_wherever_npu_is_served() -> None:
    """Aliases are CPU tensors, so a group made as "npu:hccl" (the default) needs a CPU backend as well."""
    config_class = dist.distributed_c10d.BackendConfig
    parse = config_class.__init__

    @functools.wraps(parse)
    def parse_and_add_cpu(self: Any, *args: Any, **kwargs: Any) -> None:
        parse(self, *args, **kwargs)
        if self.device_backend_map.get("npu") == "hccl":
            self.device_backend_map.setdefault("cpu", "hccl")

    config_class.__init__ = parse_and_add_cpu  # type: ignore[method-assign]


def hide_hccl_from_cpu() -> None:
    """For strict mode, which refuses CPU tensors there: PyTorch must choose the npu for its own."""
    if not is_hccl_available():
        return
    served = vars(dist.ProcessGroup)["_device_types"]

    def served_on_the_card(group: Any) -> list[torch.device]:
        devices = served.fget(group)
        return [each for each in devices if each.type != "cpu" or group._get_backend(each).name() != "hccl"]

    dist.ProcessGroup._device_types = property(served_on_the_card)  # type: ignore[assignment,method-assign]


def _let_threads_finish() -> None:
    """One that releases a Python object while the interpreter shuts down aborts the process."""
    deadline = time.monotonic() + 1  # A collective may be waiting for a rank that has died.
    while torch.ops.foothill_bridge.hccl_jobs() and time.monotonic() < deadline:
        time.sleep(0.001)


def install() -> None:
    dist.is_hccl_available = is_hccl_available  # type: ignore[attr-defined]
    if not is_hccl_available():
        return
    defaults = dict(dist.Backend.default_device_backend_map)
    dist.Backend.register_backend("hccl", _create_group, devices=["npu", "cpu"])
    dist.Backend.default_device_backend_map.update(defaults, npu="hccl")
    _serve_cpu_wherever_npu_is_served()
    atexit.register(_let_threads_finish)
    torch._C._distributed_c10d.Backend.get_hccl_comm_name = _name_communicator  # type: ignore[attr-defined]
