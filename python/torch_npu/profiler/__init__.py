"""torch_npu.profiler, on PyTorch's. npu operators run on the CPU, so that is where a trace shows them."""

from torch.profiler import ProfilerAction

from torch_npu.profiler import dynamic_profile
from torch_npu.profiler.experimental_config import (
    AiCMetrics,
    ExportType,
    HostSystem,
    ProfilerLevel,
    _ExperimentalConfig,
)
from torch_npu.profiler.profiler import (
    ProfilerActivity,
    profile,
    schedule,
    supported_activities,
    tensorboard_trace_handler,
)

__all__ = [
    "AiCMetrics",
    "ExportType",
    "HostSystem",
    "ProfilerAction",
    "ProfilerActivity",
    "ProfilerLevel",
    "_ExperimentalConfig",
    "dynamic_profile",
    "profile",
    "schedule",
    "supported_activities",
    "tensorboard_trace_handler",
]
