"""Runs every case of ggml's test-backend-ops that its CANN back end claims.

ggml aborts at the first refusal and keeps caches from case to case. So a case that fails among others is
run again in a process of its own, and the run goes on after it.
"""

import collections
import csv
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

# Cases that fail because of ggml, by a pattern of their names.
DEFECTS = {
    r"CONCAT\(type=q": "CONCAT describes quantised blocks as elements, mostly of type UNDEFINED",
    r"SET_ROWS\(type_src=f16,type_dst=f32": "SET_ROWS describes an F16 source as F32",
    r"GET_ROWS\(type=q8_0.*vs0=1": "GET_ROWS ignores a view's place in a repacked Q8_0 tensor",
    r"FLASH_ATTN_EXT\(.*mask_ne23=\[2,2\]": "FLASH_ATTN_EXT does not repeat a mask over heads and batches",
    r"ADD\(type=f8_e4m3": "ADD gives f8_e4m3 the type UNDEFINED",
    r"SWIGLU_CLAMP\(type=bf16.*limit=10": "SWIGLU_CLAMP rounds to BF16 between its steps",
}
# Cases that pass alone, but may fail after others.
UNSTEADY = {
    r"ROPE\(": "ROPE keeps tables that are too small, or already scaled, for the next case",
    r"SWIGLU_CLAMP\(type=bf16.*limit=10": "SWIGLU_CLAMP is at its tolerance, and its inputs are random",
}
BATCH = 100
PASSED, FAILED, SKIPPED = "passed", "failed", "skipped"


def run(mode, names=()):
    """The outcome of each case that was reached, and what the program printed as errors."""
    selection = ["-o", ",".join(names)] if names else []
    command = ["stdbuf", "-oL", "./test-backend-ops", mode, "-b", "CANN0", "--output", "csv", *selection]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=3600)
    outcomes = {}
    for row in csv.reader(result.stdout.splitlines()):
        if len(row) == 7 and row[3] == mode:
            name = f"{row[1]}({row[2]})"
            outcome = SKIPPED if row[4] == "0" else (PASSED if row[5] in ("", "yes") else FAILED)
            outcomes[name] = FAILED if outcomes.get(name) == FAILED else outcome
    return outcomes, result.stderr


def run_batch(names):
    """For each case: its name, its outcome, whether it had to be run alone, and the errors of that run."""
    results = []
    while names:
        outcomes, _ = run("test", names)
        unreached = [name for name in names if name not in outcomes]
        results += [(name, outcome, False, "") for name, outcome in outcomes.items() if outcome != FAILED]
        for name in [name for name, outcome in outcomes.items() if outcome == FAILED] + unreached[:1]:
            alone, errors = run("test", [name])
            results.append((name, alone.get(name, FAILED), True, errors))
        names = unreached[1:]
    return results


def check_backend_ops():
    claimed = [name for name, outcome in run("support")[0].items() if outcome == PASSED]
    print(f"test-backend-ops: the back end claims {len(claimed)} cases")
    totals, causes = collections.Counter(), collections.Counter()
    with ThreadPoolExecutor(2) as pool:
        for results in pool.map(run_batch, (claimed[i : i + BATCH] for i in range(0, len(claimed), BATCH))):
            for name, outcome, was_alone, errors in results:
                totals[outcome] += 1
                if not was_alone:
                    continue
                fate, known = ("fail", DEFECTS) if outcome == FAILED else ("pass alone", UNSTEADY)
                cause = next((cause for pattern, cause in known.items() if re.match(pattern, name)), None)
                causes[f"{fate}: {cause or 'UNEXPLAINED'}"] += 1
                if cause is None:
                    yield f"{name} " + (
                        f"fails: {errors[:400].strip()}" if outcome == FAILED else "passes only alone"
                    )
    print(f"{totals[PASSED]} pass, {totals[FAILED]} fail, and {totals[SKIPPED]} are skipped by the program")
    for cause, count in sorted(causes.items()):
        print(f"{count:5} {cause}")
    if causes.total() >= 0.05 * (totals[PASSED] + totals[FAILED]):
        yield "5% of the cases or more fail, or pass only alone"
