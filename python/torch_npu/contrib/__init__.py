"""Optional additions. `from torch_npu.contrib import transfer_to_npu` makes CUDA scripts run on the npu."""
