"""Another path to the toolkit's version."""

from torch_npu.npu.utils import get_cann_version

__all__ = ["get_cann_version"]
