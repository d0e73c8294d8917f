"""The `foothill` command."""

import argparse
import importlib.util
import os
import shlex
import sys

from foothill import _native


def _pytorch_status() -> str:
    if importlib.util.find_spec("torch") is None:
        return "not installed"
    import torch

    from foothill._bridge import cache

    library = cache.library_path()
    state = (
        f"bridge at {library}" if cache.is_whole(library) else "bridge not built yet (see `foothill build`)"
    )
    return f"{torch.__version__}, {state}"


def _info() -> None:
    os.environ["TORCH_DEVICE_BACKEND_AUTOLOAD"] = "0"
    pytorch = _pytorch_status()  # first: it may need a newer C++ runtime than Foothill's libraries would load
    rows = {
        "version": _native.version(),
        "instruction set": _native.instruction_set(),
        "threads": _native.thread_count(),
        "devices": f"{_native.device_count()} x {_native.chip_name()}",
        "prefix": _native.prefix(),
        "PyTorch": pytorch,
    }
    for name, value in rows.items():
        print(f"{name + ':':17}{value}")


def _env() -> None:
    root = _native.prefix()
    for line in (root / "share/foothill/variables.txt").read_text().splitlines():
        if not line.startswith("#"):
            name, sign, *folder = line.split()
            rest = f'"${{{name}:+:${name}}}"' if sign == "+=" else ""
            print(f"export {name}={shlex.quote(str(root.joinpath(*folder)))}{rest}")


def _build() -> None:
    import torch_npu  # noqa: F401
    from foothill._bridge import cache

    print(cache.library_path())


def main() -> None:
    parser = argparse.ArgumentParser(prog="foothill", description="Ascend's interfaces on an ordinary CPU.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, run, summary in (
        ("info", _info, "show the version, instruction set, threads and devices"),
        ("env", _env, 'print what a C++ build needs; use it as: eval "$(foothill env)"'),
        ("build", _build, "build the PyTorch bridge now instead of at first import"),
    ):
        commands.add_parser(name, help=summary, description=summary).set_defaults(run=run)
    try:
        parser.parse_args().run()
    except (ImportError, RuntimeError) as error:
        sys.exit(f"foothill: {error}")
