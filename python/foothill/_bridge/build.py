"""Compiles the bridge against the running PyTorch."""

import fcntl
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch

from foothill import _native
from foothill._bridge import BridgeError, cache
from foothill._bridge.cache import SOURCE_FOLDER

OLDEST_PYTORCH = (2, 10)
_TORCH_FOLDER = Path(torch.__file__).parent


def build_once(library: Path) -> None:
    """Builds `library`, unless one of the processes that started with this one has got there first."""
    if tuple(int(part) for part in torch.__version__.split(".")[:2]) < OLDEST_PYTORCH:
        oldest = ".".join(map(str, OLDEST_PYTORCH))
        raise BridgeError(f"Foothill needs PyTorch {oldest} or later, but this is {torch.__version__}")
    try:
        library.parent.mkdir(parents=True, exist_ok=True)
        # The kernel drops this lock when its holder dies, so an interrupted build blocks nobody.
        with library.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not cache.is_whole(library):
                _build(library)
    except OSError as error:
        raise BridgeError(
            f"Foothill cannot build its PyTorch bridge in {library.parent} ({error}); "
            "set FOOTHILL_CACHE_DIR to a folder that it can write to"
        ) from error


def write_units(folder: Path) -> list[Path]:
    """Joins the sources into a few translation units, because PyTorch's headers dominate the cost."""
    units = []
    for names in (["device"], ["distributed", "strict"], ["operators"]):
        sources = [f"{name}/{path.name}" for name in names for path in (SOURCE_FOLDER / name).glob("*.cc")]
        units.append(folder / f"{names[0]}.cc")
        units[-1].write_text("".join(f'#include "{source}"  // NOLINT\n' for source in sorted(sources)))
    return units


def compile_flags() -> list[str]:
    # conda keeps the headers, like the libraries, outside the package.
    roots = {_TORCH_FOLDER, (_TORCH_FOLDER / "lib" / "libtorch_cpu.so").resolve().parents[1]} - {Path("/usr")}
    return [
        "-std=c++20",
        "-DNDEBUG",
        f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}",
        f"-I{_native.prefix() / 'include'}",
        *(f"-isystem{root / 'include'}" for root in sorted(roots)),
    ]


def _compiler() -> list[str]:
    chosen = os.environ.get("CXX", "").strip()
    for command in [shlex.split(chosen)] if chosen else [["c++"], ["g++"], ["clang++"]]:
        if shutil.which(command[0]):
            return command
    problem = f"CXX names {chosen!r}, which was not found" if chosen else "there is none on PATH"
    raise BridgeError(
        f"Foothill needs a C++20 compiler once, to build its PyTorch bridge, but {problem}. "
        "Install one (on Debian or Ubuntu: apt-get install g++) or set CXX."
    )


def _run(command: list[str], log: Path) -> None:
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode == 0:
        return
    log.write_text(f"{shlex.join(command)}\n{result.stdout}{result.stderr}")
    first_error = next(
        (line for line in result.stderr.splitlines() if "error" in line), result.stderr.strip()
    )
    raise BridgeError(
        f"Foothill could not build its bridge for PyTorch {torch.__version__}: {command[0]} exited with "
        f"status {result.returncode}. It needs g++ 11 or later, and may not support this PyTorch yet. "
        f"The full output is in {log}.\n{first_error}"
    )


def _build(library: Path) -> None:
    compiler = _compiler()
    log = library.with_suffix(".log")
    print(
        f"Foothill: building the bridge for PyTorch {torch.__version__} in {library.parent} "
        "(once, in about a minute)",
        file=sys.stderr,
        flush=True,
    )
    with tempfile.TemporaryDirectory(dir=library.parent) as folder:
        units = write_units(Path(folder))
        common = [
            *compiler,
            *compile_flags(),
            f"-iquote{SOURCE_FOLDER}",
            "-O1",
            "-fPIC",
            "-fvisibility=hidden",
        ]
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda unit: _run([*common, "-c", str(unit), "-o", f"{unit}.o"], log), units))
        built = Path(folder, library.name)
        search = [f"-L{path}" for path in (_native.prefix() / "lib64", _TORCH_FOLDER / "lib")]
        needed = [f"-l{name}" for name in (*_native.LIBRARIES, "c10", "torch_cpu")]
        _run(
            [*compiler, "-shared", *(f"{unit}.o" for unit in units), *search, *needed, "-o", str(built)], log
        )
        cache.seal(built)
        built.replace(library)  # atomic, so a process that sees the name sees a whole library
