"""Stands in for Foothill's torch_npu, which lies in foothill/site so that it shares no file with Huawei's.

Python prefers a package to a module, so if that one is installed here it wins. foothill.pth alone would not
do, since Python reads no such file in a folder on PYTHONPATH.
"""

import importlib.util
import site
import sys
from pathlib import Path

_found = importlib.util.find_spec("foothill.site.torch_npu")
assert _found and _found.origin, "Foothill's torch_npu is missing: install foothill again"
_spec = importlib.util.spec_from_file_location(__name__, _found.origin)
assert _spec and _spec.loader
site.addsitedir(str(Path(_found.origin).parents[1]))
sys.modules[__name__] = _package = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(_package)
