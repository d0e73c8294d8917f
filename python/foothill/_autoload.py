"""Makes plain `import torch` load torch_npu, as on an Ascend machine, but never at the price of a build."""

import importlib
import sys
import warnings

from foothill import _loading


def load_if_built() -> None:
    if "torch_npu" in sys.modules or _loading.machine_has_gpu():
        return
    try:
        if _loading.is_enabled():
            importlib.import_module("torch_npu")
    except Exception as error:  # `import torch` must survive anything that is wrong with Foothill
        warnings.warn(f"Foothill could not load torch_npu: {error}", stacklevel=2)
