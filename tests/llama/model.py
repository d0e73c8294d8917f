"""Compares the model on Foothill with the same package's CPU back end: its logits, speed and memory."""

import itertools
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

# The largest mean KL divergence for each type of weight.
LIMITS = {"F16": 1e-3, "Q8_0": 2e-2, "Q4_0": 2e-2}
GRAPHS = {"LD_PRELOAD": "graphs/bin/libggml-cann.so"}
# How many devices, and which variables.
SETUPS = {
    "one device": (1, {}),
    "two devices": (2, {}),
    "captured graphs": (1, GRAPHS),
    "fused operators": (1, {"GGML_CANN_OPERATOR_FUSION": "1"}),
    "aclrtMalloc pool": (1, {"GGML_CANN_MEM_POOL": "leg"}),
}
THREADS = int(os.environ.get("FOOTHILL_NUM_THREADS", len(os.sched_getaffinity(0))))


class Worker:
    """With no devices, ggml finds no CANN back end, and runs as a build without one does."""

    def __init__(self, weights, devices, flash_attention, variables=None, maps_file=True):
        environment = (
            os.environ
            | {"FOOTHILL_DEVICE_COUNT": str(devices), "FOOTHILL_NUM_THREADS": str(THREADS)}
            | (variables or {})
        )
        self.devices = devices
        self.log = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        arguments = [
            Path(__file__).with_name("worker.py"),
            f"{weights}.gguf",
            devices,
            flash_attention,
            maps_file,
            THREADS,
        ]
        self.process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            text=True,
            env=environment,
        )

    def __enter__(self):
        return self

    def ask(self, *command):
        print(json.dumps(command), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline() or "null")

    def __exit__(self, *_):
        self.process.communicate()
        with self.log:
            self.log.seek(0)
            log = self.log.read()
        if self.process.returncode != 0 or "cannot be preloaded" in log:
            sys.exit(f"{log[-3000:]}\nThe model's process ended with status {self.process.returncode}.")
        used = set(re.findall(r"layer +\d+ assigned to device (\w+)", log))
        if used != ({f"CANN{i}" for i in range(self.devices)} or {"CPU"}):
            sys.exit(f"With {self.devices} devices, the layers went to {sorted(used)}.")


def log_probabilities(*settings):
    with Worker(*settings) as worker:
        worker.ask("logits", "logits.npz")
    with np.load("logits.npz") as saved:
        logits = {part: saved[part].astype(np.float64) for part in ("prompt", "tokens")}
    return {part: rows - np.logaddexp.reduce(rows, axis=1, keepdims=True) for part, rows in logits.items()}


def check_logits():
    print("Mean KL divergence from the CPU back end\nweights flash  on                  prompt   tokens")
    for weights, limit in LIMITS.items():
        for flash in (False, True):
            expected = log_probabilities(weights, 0, flash)
            for place, (devices, variables) in SETUPS.items():
                actual = log_probabilities(weights, devices, flash, variables)
                divergences = [
                    (np.exp(p) * (p - actual[part])).sum(axis=1).mean() for part, p in expected.items()
                ]
                print(f"{weights:7} {flash!s:6} {place:17} {divergences[0]:8.1e} {divergences[1]:8.1e}")
                if not all(divergence < limit for divergence in divergences):
                    yield f"{weights} on {place}, flash {flash}: the divergence is {limit} or more"
        # A longer prompt between two answers makes ggml free buffers that its graphs use.
        with Worker(weights, 1, False, GRAPHS) as worker:
            answer, _, again = (worker.ask(command) for command in ("text", "prompt", "text"))
        print(f"{weights} says: {answer}")
        if "Paris" not in answer or again != answer:
            yield f"{weights} does not name the capital of France twice"


def median_speeds(workers, task, rounds):
    speeds = [[] for _ in workers]
    for _ in range(rounds + 1):
        for worker, own in zip(workers, speeds, strict=True):
            time.sleep(0.1)  # until the other's threads have stopped spinning
            own.append(worker.ask(task))
    return [statistics.median(own[1:]) for own in speeds]


def check_speed(rounds=5):
    for flash in (False, True):
        print(f"Tokens a second on {THREADS} threads, flash attention {flash}")
        print("weights task      CPU back end  Foothill  ratio")
        ratios = []
        for weights in LIMITS:
            with Worker(weights, 0, flash) as cpu, Worker(weights, 1, flash) as foothill:
                for task in ("prompt", "decoding"):
                    theirs, ours = median_speeds((cpu, foothill), task, rounds)
                    ratios.append(ours / theirs)
                    print(f"{weights:7} {task:9} {theirs:12.0f} {ours:9.0f} {ours / theirs:6.2f}")
        mean = statistics.geometric_mean(ratios)
        print(f"Geometric mean {mean:.2f}, lowest {min(ratios):.2f}")
        if mean < 1 or min(ratios) < 0.7:
            yield f"flash attention {flash}: the mean ratio must be at least 1.0, and the lowest 0.7"


def peak_bytes(*settings):
    with Worker(*settings) as worker:
        worker.ask("prompt")
        worker.ask("decoding")
        return worker.ask("peak_bytes")


def check_memory():
    """A mapped file counts as resident while any device's back end copies it, so that ratio is only shown."""
    print("Peak resident MB\nweights flash  file    CPU back end  Foothill  ratio")
    for weights, flash, maps_file in itertools.product(LIMITS, (False, True), (False, True)):
        theirs, ours = (peak_bytes(weights, devices, flash, None, maps_file) / 1e6 for devices in (0, 1))
        loading = "mapped" if maps_file else "read"
        print(f"{weights:7} {flash!s:6} {loading:7} {theirs:12.0f} {ours:9.0f} {ours / theirs:6.2f}")
        if not maps_file and ours > 1.5 * theirs:
            yield f"{weights}, flash attention {flash}: peak memory is above 1.5x the CPU back end's"
