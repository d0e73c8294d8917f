"""What the checker costs, by default and in strict mode: runs ascendc_bench in each mode by turns."""

import json
import math
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

DEFAULT_PROGRAM = Path(__file__).resolve().parents[2] / "build/release/bin/ascendc_bench"
ROUNDS = 8


def main() -> None:
    program = sys.argv[1] if len(sys.argv) > 1 else DEFAULT_PROGRAM
    command = [program, "--benchmark_filter=CheckerOn", "--benchmark_format=json", "--benchmark_min_time=0.1"]
    least: dict[str, dict[tuple[str, str], float]] = defaultdict(lambda: defaultdict(lambda: math.inf))
    for mode in ["default", "strict"] * ROUNDS:
        output = subprocess.check_output(command, env=os.environ | {"FOOTHILL_CHECK": mode})
        for case in json.loads(output)["benchmarks"]:
            times = least[case["name"]]
            for checker in ("on", "off"):
                times[mode, checker] = min(times[mode, checker], case[f"{checker}_ms"])

    print(f"{'':36}{'Off, ms':>9}{'On':>8}{'Strict':>8}")
    for name, times in least.items():
        off = times["default", "off"]
        print(f"{name:36}{off:9.3f}{times['default', 'on'] / off:8.2f}{times['strict', 'on'] / off:8.2f}")


if __name__ == "__main__":
    main()
