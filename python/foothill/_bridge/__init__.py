"""The C++ library between PyTorch and Foothill's C interface, shipped as source and built on first use.

PyTorch's stable ABI cannot register a device, so the library must match the user's own PyTorch.
"""

import functools

from foothill import _native
from foothill._bridge import cache


class BridgeError(ImportError):
    """The bridge could not be built or loaded. The message says why."""


@functools.cache
def load() -> None:
    """Loads the bridge, which defines torch.ops.foothill, building it first if necessary."""
    import torch

    library = cache.library_path()
    if not cache.is_whole(library):
        from foothill._bridge import build

        build.build_once(library)
    # The bridge finds these by name once they are loaded, so a cache outlives the environment that built it.
    _native.load_all()
    try:
        torch.ops.load_library(str(library))
    except OSError as error:
        reason = error.__cause__ or error
        raise BridgeError(f"Foothill cannot load its PyTorch bridge ({reason}); delete {library}") from error
