"""What strict mode, the log and the trace cost: runs foothill_bench with each in turns."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

DEFAULT_PROGRAM = Path(__file__).resolve().parents[1] / "build/release/bin/foothill_bench"
# Small calls, where the checks weigh most, and large ones with little and much workspace to fill with NaN.
CASES = "SmallCall|headline/(Ada.*8,256|Dequant.*/f16)|RReluTraining.*transposed"
ROUNDS = 5


def times_with(program: Path, settings: dict[str, str]) -> dict[str, float]:
    command = [str(program), f"--benchmark_filter={CASES}", "--benchmark_format=json", "--unchecked"]
    with tempfile.TemporaryFile() as log:
        output = subprocess.check_output(command, env=os.environ | settings, stderr=log)
    return {
        case["name"].split("/iterations")[0]: case["real_time"] for case in json.loads(output)["benchmarks"]
    }


def main() -> None:
    program = Path(sys.argv[1]) if len(sys.argv) > 1 else DEFAULT_PROGRAM
    ratios: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.NamedTemporaryFile(suffix=".json") as trace:
        modes = {
            "strict": {"FOOTHILL_CHECK": "strict"},
            "log": {"FOOTHILL_LOG": "1"},
            "trace": {"FOOTHILL_TRACE": trace.name},
        }
        for _ in range(ROUNDS):
            plain = times_with(program, {})
            for mode, settings in modes.items():
                for case, time in times_with(program, settings).items():
                    ratios[case][mode].append(time / plain[case])

    print(f"{'Time as a multiple of the default':60}", *(f"{mode:>7}" for mode in modes))
    for case, by_mode in ratios.items():
        print(f"{case:60}", *(f"{statistics.median(values):7.2f}" for values in by_mode.values()))


if __name__ == "__main__":
    main()
