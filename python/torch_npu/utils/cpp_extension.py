"""Builds C++ extensions that launch work on an npu."""

from pathlib import Path
from typing import Any

import setuptools
from torch.utils import cpp_extension

from foothill import _native

PYTORCH_NPU_INSTALL_PATH = str(Path(__file__).parents[1])


def NpuExtension(name: str, sources: list[str], *args: Any, **kwargs: Any) -> setuptools.Extension:
    """PyTorch's CppExtension, with the headers and the library of torch_npu."""
    package = Path(PYTORCH_NPU_INSTALL_PATH)
    third_party = package / "include/third_party"
    added: dict[str, list[Any]] = {
        "include_dirs": [
            package / "include",
            third_party / "acl/inc",
            third_party / "op-plugin/op_plugin/include",
        ],
        "library_dirs": [package / "lib", _native.prefix() / "lib64"],
        "libraries": ["torch_npu"],
    }
    for key, values in added.items():
        kwargs[key] = [*kwargs.get(key, []), *map(str, values)]
    return cpp_extension.CppExtension(name, sources, *args, **kwargs)
