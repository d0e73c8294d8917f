"""Mixed precision, with the arguments of torch.cuda.amp."""

from torch_npu.npu.amp.autocast_mode import autocast, custom_bwd, custom_fwd, get_amp_supported_dtype
from torch_npu.npu.amp.grad_scaler import GradScaler

__all__ = ["GradScaler", "autocast", "custom_bwd", "custom_fwd", "get_amp_supported_dtype"]
