"""Another path to the switches."""

from torch_npu.npu.config import *  # noqa: F403
