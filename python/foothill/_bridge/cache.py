"""Where the bridge for the running PyTorch is kept."""

import functools
import hashlib
import os
import platform
from pathlib import Path

SOURCE_FOLDER = Path(__file__).parent
_SEAL_BYTES = hashlib.sha256().digest_size


@functools.cache
def library_path() -> Path:
    """A name that changes with everything the binary depends on, and not with where anything is installed."""
    import torch

    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = Path(os.environ.get("FOOTHILL_CACHE_DIR") or Path(user_cache, "foothill")).absolute()
    torch_libraries = Path(torch.__file__).parent.glob("lib/libtorch_cpu.*")
    build = (torch.version.git_version, [path.stat().st_size for path in torch_libraries], platform.machine())
    digest = hashlib.sha256(repr(build).encode())
    for source in sorted([*SOURCE_FOLDER.glob("*/*.cc"), *SOURCE_FOLDER.glob("*/*.h")]):
        digest.update(source.read_bytes())
    return folder / f"bridge-torch{torch.__version__}-{digest.hexdigest()[:16]}.so"


def seal(library: Path) -> None:
    """Appends the file's digest, which the loader ignores."""
    contents = library.read_bytes()
    library.write_bytes(contents + hashlib.sha256(contents).digest())


def is_whole(library: Path) -> bool:
    """Loading a library that a full disk or a half-restored cache has damaged would kill the process."""
    try:
        contents = library.read_bytes()
    except OSError:
        return False
    return hashlib.sha256(contents[:-_SEAL_BYTES]).digest() == contents[-_SEAL_BYTES:]
