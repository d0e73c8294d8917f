"""Foothill runs programs written for Ascend accelerators on ordinary CPUs.

`import torch_npu` gives PyTorch an "npu" device, and `foothill.torch` has the operators for CPU tensors.
"""

from foothill._native import prefix

__all__ = ["__version__", "prefix"]


def __getattr__(name: str) -> str:
    # Lazy, because every `import torch` imports this package to look for the npu backend.
    if name == "__version__":
        from importlib import metadata

        return metadata.version("foothill")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
