"""Makes Q8_0.gguf and Q4_0.gguf from F16.gguf, in the current folder."""

import ctypes
import sys

import llama_cpp

for name in ("Q8_0", "Q4_0"):
    settings = llama_cpp.llama_model_quantize_default_params()
    settings.ftype = getattr(llama_cpp, f"LLAMA_FTYPE_MOSTLY_{name}")
    if llama_cpp.llama_model_quantize(b"F16.gguf", f"{name}.gguf".encode(), ctypes.byref(settings)) != 0:
        sys.exit(f"llama.cpp could not quantise the model to {name}")
