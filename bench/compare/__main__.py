"""Times Foothill, PyTorch, oneDNN and the memory floor in turns, on the same buffers and cores."""

import argparse
import dataclasses
import json
import math
import os
import platform
import re
import statistics
import sys
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"

# The peers allocate their outputs. Keeping freed memory mapped, on huge pages as Foothill's is, spares them
# page faults. glibc reads these only as a process starts.
TUNABLES = f"glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold={1 << 40}:glibc.malloc.hugetlb=1"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/compare", description=__doc__)
    parser.add_argument(
        "pattern",
        nargs="?",
        default="^(headline|families|products|language)/",
        help="a regular expression over names, which start with headline, families, products, language, "
        "16-bit or sweep; the first four by default",
    )
    parser.add_argument("--rounds", type=int, default=9, help="turns for each contender (default: 9)")
    parser.add_argument(
        "--compile-all", action="store_true", help="try torch.compile beyond the headline suite"
    )
    parser.add_argument(
        "--output", type=Path, default=BUILD / "bench", help="the folder for results.json and chart.svg"
    )
    parser.add_argument("--library", type=Path, default=BUILD / "release/lib64/libfoothill_compare.so")
    return parser.parse_args()


def processor() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return model[1] if model else platform.machine()


def main() -> None:
    arguments = parse_arguments()
    if os.environ.get("GLIBC_TUNABLES") != TUNABLES:
        # Without autoloading, PyTorch would bring an installed Foothill in beside the one under test.
        settings = {"GLIBC_TUNABLES": TUNABLES, "TORCH_DEVICE_BACKEND_AUTOLOAD": "0"}
        os.execve(sys.executable, sys.orig_argv, os.environ | settings)

    import chart
    import torch
    from measure import PEERS, measure
    from native import Native

    native = Native(arguments.library)
    names = [name for name in native.workloads if re.search(arguments.pattern, name)]
    if not names:
        sys.exit(f"No workload matches {arguments.pattern!r}. They are:\n" + "\n".join(native.workloads))
    torch.set_num_threads(native.machine["threads"])
    machine = native.machine | {"processor": processor(), "pytorch": torch.__version__}
    title = "{processor}, {instruction_set}, {threads} threads, PyTorch {pytorch}".format(**machine)
    print(f"{title}\nTimes as multiples of the memory floor\n")
    print(f"{'':75} {'floor ms':>8} {'foothill':>8}" + "".join(f" {peer:>8}" for peer in PEERS), "chunks")

    results = []
    for number, name in enumerate(names, 1):
        print(f"{f'[{number}/{len(names)}] {name}':75}", end=" ", flush=True)
        result = measure(
            native, name, arguments.rounds, arguments.compile_all or name.startswith("headline/")
        )
        results.append(result)
        ratios = (
            f"{result.over_floor(c):8.2f}" if c in result.seconds else f"{'-':>8}"
            for c in ("foothill", *PEERS)
        )
        print(f"{result.seconds['floor'] * 1e3:8.2f}", *ratios, f"{result.chunks:6}", flush=True)

    summary = {}
    for suite in dict.fromkeys(name.split("/")[0] for name in names):
        members = [result for result in results if result.name.startswith(f"{suite}/")]
        speedups = [speedup for result in members if (speedup := result.speedup())] or [math.nan]
        over_floor = statistics.geometric_mean(result.over_floor("foothill") for result in members)
        speedup = statistics.geometric_mean(speedups)
        summary[suite] = {"over_floor": over_floor, "speedup_over_best_peer": speedup}
        print(
            f"\n{suite}, geometric means: {over_floor:.2f}x the floor, {speedup:.2f}x as fast as the best "
            f"peer (at worst {min(speedups):.2f}x)"
        )
    arguments.output.mkdir(parents=True, exist_ok=True)
    report = {
        "machine": machine,
        "summary": summary,
        "results": [dataclasses.asdict(result) for result in results],
    }
    (arguments.output / "results.json").write_text(json.dumps(report, indent=1) + "\n")
    chart.draw(results, title, arguments.output / "chart.svg")
    print(f"Wrote results.json and chart.svg to {arguments.output}")


if __name__ == "__main__":
    main()
