"""Importing this patches PyTorch so that a script written for CUDA runs on the npu."""

import functools
import inspect
import re
import types
from collections.abc import Callable
from typing import Any

import torch
import torch.distributed as dist
from torch.utils import _device

from torch_npu import npu

_DEVICE_KEYWORDS = (
    "device",
    "device_type",
    "map_location",
    "device_id",
    "device_ids",
    "output_device",
    "backend",
)
_LIKE_FACTORIES = ("empty", "full", "ones", "rand", "randint", "randn", "zeros")
_OTHER_FACTORIES = ("from_file", "hann_window", "hamming_window", "normal", "get_device_module")
_AUTOCAST_QUERIES = (
    "is_autocast_enabled",
    "get_autocast_dtype",
    "set_autocast_enabled",
    "set_autocast_dtype",
)
_TENSOR_METHODS = ("to", "new_empty", "new_empty_strided", "new_full", "new_ones", "new_tensor", "new_zeros")


def _translate(value: Any) -> Any:
    if isinstance(value, torch.device) and value.type == "cuda":
        return torch.device("npu", value.index)
    if isinstance(value, str):
        # Whole names only: torch.load("cuda.pt") must keep its file name.
        if re.fullmatch(r"cuda(:\d+)?|nccl|(\w+:\w+,)*cuda:nccl(,\w+:\w+)*", value, re.IGNORECASE):
            return value.lower().replace("cuda", "npu").replace("nccl", "hccl")
        return re.sub(r"^torch\.cuda\.(?=\w+Tensor$)", "torch.npu.", value)
    return value


def _translate_keyword(name: str, value: Any) -> Any:
    if name not in _DEVICE_KEYWORDS:
        return value
    if isinstance(value, list):
        return [_translate(item) for item in value]
    if isinstance(value, dict):
        return {**value, **{_translate(source): _translate(target) for source, target in value.items()}}
    return _translate(value)


def _translating(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def translated(*args: Any, **kwargs: Any) -> Any:
        keywords = {name: _translate_keyword(name, value) for name, value in kwargs.items()}
        return function(*[_translate(value) for value in args], **keywords)

    return translated


def _patch(owner: Any, *names: str) -> None:
    for name in names:
        setattr(owner, name, _translating(getattr(owner, name)))


def _patch_native_class(name: str) -> None:
    """Replaces a class whose constructor cannot be patched by one that isinstance cannot tell from it."""
    original = getattr(torch, name)
    construct = _translating(original)

    class Translating(type(original)):  # type: ignore[misc]
        def __call__(cls, *args: Any, **kwargs: Any) -> Any:
            return construct(*args, **kwargs) if cls is replacement else super().__call__(*args, **kwargs)

        def __instancecheck__(cls, value: object) -> bool:
            return isinstance(value, original) if cls is replacement else super().__instancecheck__(value)

    replacement = Translating(name, (original,), {"__module__": "torch"})
    setattr(torch, name, replacement)


def _properties_in_cuda_terms(device: Any = None) -> types.SimpleNamespace:
    """Adds the fields that scripts and Inductor read. Capability 0.0 steers them away from CUDA kernels."""
    chip = npu.get_device_properties(_translate(device))
    cuda_fields = {
        "major": 0,
        "minor": 0,
        "multi_processor_count": chip.vector_core_num,
        "gcnArchName": chip.name,
    }
    return types.SimpleNamespace(**vars(chip), **cuda_fields)


def _replace_cuda_module() -> None:
    for name in dir(npu):
        value = getattr(npu, name)
        if not name.startswith("_") and callable(value) and hasattr(torch.cuda, name):
            setattr(torch.cuda, name, _translating(value) if inspect.isfunction(value) else value)
    for name in ("amp", "memory", "random"):
        ours, theirs = getattr(npu, name), getattr(torch.cuda, name)
        for member in set(ours.__all__) & set(dir(theirs)):
            setattr(theirs, member, getattr(torch.cuda if name != "amp" else ours, member))
    _patch(npu.device, "__init__")
    torch.cuda.CUDAGraph = npu.NPUGraph  # type: ignore[assignment,misc]
    npu.Stream.__new__ = staticmethod(_translating(npu.Stream.__new__))  # type: ignore[assignment,method-assign]
    vars(torch.cuda).update(
        DoubleTensor=npu.FloatTensor,
        get_device_properties=_properties_in_cuda_terms,
        get_device_capability=lambda device=None: npu.get_device_capability() or (0, 0),
        default_generators=npu.default_generators,
    )


def _restore_from_gpu(storage: Any, saved_on: str) -> Any:
    return storage.to(device=torch.device(_translate(saved_on))) if saved_on.startswith("cuda") else None


def _patch_tensors() -> None:
    # Asked before patching, so that PyTorch's own record of the factories keeps the originals.
    factories = {function.__name__ for function in _device._device_constructors()}
    _patch(torch, *(name for name in factories if hasattr(torch, name)), *_OTHER_FACTORIES)
    _patch(torch, *(f"{name}_like" for name in _LIKE_FACTORIES), "load", *_AUTOCAST_QUERIES)
    _patch(torch.fft, "fftfreq", "rfftfreq")
    _patch(torch.Tensor, *_TENSOR_METHODS, "type")
    _patch(torch.nn.Module, "to", "to_empty")
    _patch(_device.DeviceContext, "__init__")  # behind set_default_device and `with torch.device(...)`
    _patch(torch.amp.autocast, "__init__")
    _patch(torch.amp.GradScaler, "__init__")
    _patch(torch.amp, "custom_fwd", "custom_bwd")
    _patch(torch.random, "fork_rng")
    for owner in (torch.Tensor, torch.nn.Module):
        owner.cuda = _translating(owner.npu)  # type: ignore[union-attr,method-assign]
    torch.Tensor.is_cuda = torch.Tensor.is_npu  # type: ignore[attr-defined,assignment]
    _patch_native_class("Generator")
    _patch_native_class("Event")
    torch.serialization.register_package(0, lambda _storage: None, _restore_from_gpu)


def _patch_distributed() -> None:
    from torch.distributed import device_mesh, fsdp

    _patch(dist, "init_process_group", "new_group")
    _patch(device_mesh, "init_device_mesh")
    for wrapper in (
        torch.nn.parallel.DistributedDataParallel,
        fsdp.FullyShardedDataParallel,
        device_mesh.DeviceMesh,
    ):
        _patch(wrapper, "__init__")
    dist.is_nccl_available = dist.is_hccl_available  # type: ignore[attr-defined]


def _leave_unscripted(obj: Any, *_args: Any, **_kwargs: Any) -> Any:
    return obj


npu.init()
if dist.is_available():
    _patch_distributed()
_patch_tensors()
_replace_cuda_module()
vars(torch.jit).update(script=_leave_unscripted)
