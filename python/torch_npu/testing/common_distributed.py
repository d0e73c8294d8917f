"""Skip conditions for tests that need several devices."""

from collections.abc import Callable

from torch_npu import npu
from torch_npu.testing.common_utils import Test, skip_when


def skipIfUnsupportMultiNPU(npu_number_needed: int) -> Callable[[Test], Test]:
    reason = f"needs {npu_number_needed} devices; set FOOTHILL_DEVICE_COUNT"
    return skip_when(lambda: reason if npu.device_count() < npu_number_needed else None)
