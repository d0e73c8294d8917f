"""What `import torch_npu` does to PyTorch."""

import importlib
import inspect
import os
import warnings
from pathlib import Path
from typing import Any

import torch

from foothill import _bridge, _loading, _native
from torch_npu import _compile, _strict, distributed, npu
from torch_npu._operators import formats
from torch_npu.multiprocessing import reductions
from torch_npu.npu import _devices

# These import torch_npu wherever it is installed, and do not expect that to fail.
_PROBING_LIBRARIES = {"accelerate", "diffusers", "timm", "transformers"}
_HIDING_SETTINGS = {
    "FOOTHILL_TORCH_NPU": ["0"],
    "FOOTHILL_DEVICE_COUNT": ["0"],
    "ASCEND_RT_VISIBLE_DEVICES": ["", "-1"],
}


def start() -> None:
    if os.environ.get("FOOTHILL_DEVICE") == "cuda":
        _leave_unavailable('torch_npu needs the CPU device, but FOOTHILL_DEVICE is "cuda".')
        return
    # A launcher's job expects a device for each of its processes on this machine.
    if processes := os.environ.get("LOCAL_WORLD_SIZE"):
        os.environ.setdefault("FOOTHILL_DEVICE_COUNT", processes)
    # The runtime is not asked: it counts devices only once, and a script may yet change these.
    for name, values in _HIDING_SETTINGS.items():
        if os.environ.get(name) in values:
            _leave_unavailable(f"{name} is {os.environ[name]!r}.")
            return
    importer = _importing_package()
    if importer in _PROBING_LIBRARIES and _loading.machine_has_gpu():
        _leave_unavailable(
            f"This machine has a GPU. To use the npu instead, import torch_npu before {importer}."
        )
        return
    try:
        importlib.import_module("foothill._operators")
    except _bridge.BridgeError as error:
        if importer not in _PROBING_LIBRARIES:
            raise
        warnings.warn(f"There is no npu device. {error}", stacklevel=2)
        _leave_unavailable(str(error))
    else:
        _install_device()


def _importing_package() -> str:
    frame = inspect.currentframe()
    while frame is not None:
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package not in ("torch_npu", "importlib", "_frozen_importlib", "_frozen_importlib_external"):
            return package
        frame = frame.f_back
    return ""


def _leave_unavailable(reason: str) -> None:
    _devices.unavailable_because = reason
    torch.npu = npu  # type: ignore[attr-defined]


def _choose_print_formats_on_cpu() -> None:
    """Printing casts to float64, which on an npu would warn about a cast that the user never wrote."""
    formatter = torch._tensor_str._Formatter
    choose = formatter.__init__

    def choose_on_cpu(self: Any, tensor: torch.Tensor) -> None:
        choose(self, tensor.detach().cpu() if tensor.device.type == "npu" else tensor)

    formatter.__init__ = choose_on_cpu  # type: ignore[method-assign]


def _install_device() -> None:
    os.environ.setdefault("ASCEND_HOME_PATH", str(_native.prefix()))
    os.environ.setdefault("ASCEND_OPP_PATH", str(_native.prefix() / "opp"))
    _native.load_for_extensions(Path(__file__).parent)
    torch.utils.rename_privateuse1_backend("npu")
    torch.ops.foothill_bridge.install_device()
    torch._register_device_module("npu", npu)
    npu._publish_submodules("torch.npu")
    torch.utils.generate_methods_for_privateuse1_backend(for_storage=True)
    for name in ("aten", "recurrent"):
        importlib.import_module(f"torch_npu._operators.{name}")
    torch.ops.foothill_bridge.install_fallback()  # last: it takes whatever has no kernel yet
    distributed.install()
    reductions.install()
    formats.keep_format_in_deep_copies()
    _compile.install()
    _choose_print_formats_on_cpu()
    # Pinned memory is not cached here, and PyTorch 2.13 crashes looking for the cache.
    vars(torch._C).update(_accelerator_emptyHostCache=lambda: None)
    # A second thread for backward would bring a second team of OpenMP threads to compete with the first.
    torch.autograd.set_multithreading_enabled(False)
    if os.environ.get("FOOTHILL_CHECK") == "strict":
        _strict.enter()
    _loading.enable()
