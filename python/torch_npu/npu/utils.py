"""Another path to devices and streams."""

from torch_npu.npu._devices import *  # noqa: F403
from torch_npu.npu.streams import *  # noqa: F403
