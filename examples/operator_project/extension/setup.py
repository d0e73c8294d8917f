from setuptools import setup
from torch.utils.cpp_extension import BuildExtension

from torch_npu.utils.cpp_extension import NpuExtension

setup(
    name="soft_clip",
    py_modules=["soft_clip"],
    ext_modules=[NpuExtension("soft_clip_binding", ["binding.cpp"])],
    cmdclass={"build_ext": BuildExtension.with_options(no_python_abi_suffix=True)},
)
