"""What several test files share."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
import torch

FLOAT_DTYPES = [torch.float32, torch.float16, torch.bfloat16]
JOBS = Path(__file__).parent / "jobs"
EXAMPLES = Path(__file__).parents[2] / "examples" / "pytorch"

every_float_dtype = pytest.mark.parametrize("dtype", FLOAT_DTYPES, ids=str)


def exact(tensor):
    """The same values in float64 on the CPU, as a new leaf, for a reference computation."""
    return None if tensor is None else tensor.detach().cpu().double().requires_grad_(tensor.requires_grad)


def assert_rounded(actual, reference, *, roundings=1, unit=None):
    """`actual` is the float64 `reference`, give or take float32 arithmetic and rounding to its own type."""
    scale = reference.abs().max().item() if reference.numel() else 0
    unit = unit or torch.finfo(actual.dtype).eps
    slack = (1e-5 + (roundings - 1) * unit) * scale + torch.finfo(actual.dtype).tiny
    torch.testing.assert_close(actual.detach().cpu().double(), reference.detach(), rtol=unit / 2, atol=slack)


def assert_same_gradients(output, inputs, reference_output, reference_inputs, **tolerance):
    upstream = torch.randn(output.shape).to(output.dtype)
    gradients = torch.autograd.grad(output, inputs, upstream.to(output.device))
    references = torch.autograd.grad(reference_output, reference_inputs, upstream.double())
    for gradient, reference in zip(gradients, references, strict=True):
        assert_rounded(gradient, reference, **tolerance)


def run(*command, check=True, **environment):
    """Runs a command with some variables changed; None removes one."""
    merged = {name: str(value) for name, value in {**os.environ, **environment}.items() if value is not None}
    result = subprocess.run(list(map(str, command)), env=merged, capture_output=True, text=True, timeout=600)
    assert not check or result.returncode == 0, result.stdout + result.stderr
    return result


def run_python(source, **options):
    return run(sys.executable, "-c", textwrap.dedent(source), **options)


def torchrun(processes, script, *arguments):
    launcher = (sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={processes}")
    loopback = ("--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1")
    return run(*launcher, *loopback, script, *arguments, GLOO_SOCKET_IFNAME="lo", FOOTHILL_DEVICE_COUNT=None)
