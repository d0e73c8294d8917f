"""Whether plain `import torch` should bring the npu. torch_npu and the entry point both ask."""

from pathlib import Path

from foothill._bridge import cache


def _marker() -> Path:
    return cache.library_path().with_suffix(".autoload")


def enable() -> None:
    """Called by torch_npu. Someone who uses only foothill.torch never gets a device they did not ask for."""
    try:
        if not _marker().exists():
            _marker().touch()
    except OSError:
        pass  # a read-only cache still works, with an explicit import


def machine_has_gpu() -> bool:
    """PyTorch has room for one accelerator; a real one keeps it unless the user asks for the npu."""
    import torch

    # Asking the driver would initialise it, and break a later fork.
    return bool((torch.version.cuda and Path("/dev/nvidiactl").exists()) or torch.version.hip)


def is_enabled() -> bool:
    return _marker().exists() and cache.is_whole(cache.library_path())
