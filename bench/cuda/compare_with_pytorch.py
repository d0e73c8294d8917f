"""Times the CUDA device against a device-to-device copy, PyTorch eager and torch.compile."""

import argparse
import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import torch
import torch._functorch.config
from acl import Acl
from workloads import Workload, all_workloads

TARGET_SHARE_OF_COPY = 0.85
COPY_BYTES = 1 << 29
# Enough to show a wrong result, while allowing for PyTorch's 16-bit intermediates.
LARGEST_RELATIVE_ERROR = 0.03


def seconds_per_call(call: Callable[[], object], synchronize: Callable[[], object], calls: int) -> float:
    """The median of five batches of calls, after one that warms up."""
    samples = []
    for _ in range(6):
        synchronize()
        start = time.perf_counter()
        for _ in range(calls):
            call()
        synchronize()
        samples.append((time.perf_counter() - start) / calls)
    return statistics.median(samples[1:])


def check_agreement(name: str, acl: Acl, workload: Workload) -> None:
    for output, expected in zip(workload.outputs, workload.pytorch(lambda function: function)(), strict=True):
        reference = expected.float()
        error = (acl.download(output).to(reference) - reference).norm() / reference.norm()
        if not error < LARGEST_RELATIVE_ERROR:
            raise SystemExit(f"{name}: Foothill and PyTorch differ by {error:.3g} of the result")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library_dir", type=Path, help="the folder that holds libopapi.so")
    parser.add_argument("--filter", default="", help="run only the workloads whose name contains this")
    parser.add_argument(
        "--dry-run", action="store_true", help="try this script on the CPU, with small inputs"
    )
    options = parser.parse_args()

    device, shrink, calls = ("cpu", 256, 1) if options.dry_run else ("cuda", 1, 30)
    if device == "cuda" and not torch.cuda.is_available():
        raise SystemExit("This PyTorch finds no GPU.")
    os.environ["FOOTHILL_DEVICE"] = device
    torch.set_default_device(device)
    torch.manual_seed(0)
    torch._functorch.config.donated_buffer = False  # One graph's backward pass runs many times.
    synchronize = torch.get_device_module(device).synchronize
    backend = "aot_eager" if options.dry_run else "inductor"
    acl = Acl(options.library_dir)

    copy_bytes = COPY_BYTES // shrink
    bandwidth = 2 * copy_bytes / seconds_per_call(acl.plan_copy(copy_bytes), acl.synchronize, calls)
    acl.release_all()
    hardware = "A dry run, whose figures mean nothing" if options.dry_run else torch.cuda.get_device_name()
    print(f"{hardware}; PyTorch {torch.__version__}; a copy reads and writes {bandwidth / 1e9:.0f} GB/s.\n")
    print(
        "| Workload | Foothill, us | Share of copy | Eager, us | Compiled, us | Target |\n" + "|---" * 6 + "|"
    )

    for name, prepare in all_workloads(shrink):
        if options.filter not in name:
            continue
        workload = prepare(acl)
        ours = seconds_per_call(workload.foothill, acl.synchronize, calls)
        check_agreement(name, acl, workload)
        torch.compiler.reset()
        eager = seconds_per_call(workload.pytorch(lambda function: function), synchronize, calls)
        compiled = seconds_per_call(
            workload.pytorch(lambda function: torch.compile(function, backend=backend)), synchronize, calls
        )
        share = sum(tensor.host.nbytes for tensor in workload.inputs + workload.outputs) / ours / bandwidth
        verdict = "met" if share >= TARGET_SHARE_OF_COPY and ours < min(eager, compiled) else "missed"
        cells = (
            name,
            f"{ours * 1e6:.0f}",
            f"{share:.0%}",
            f"{eager * 1e6:.0f}",
            f"{compiled * 1e6:.0f}",
            verdict,
        )
        print("|", " | ".join(cells), "|", flush=True)
        acl.release_all()


if __name__ == "__main__":
    main()
