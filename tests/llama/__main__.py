"""Checks llama.cpp on Foothill. `make test-llama` prepares the folder in which this runs."""

import argparse
import sys

from backend_ops import check_backend_ops
from model import check_logits, check_memory, check_speed

CHECKS = {"ops": check_backend_ops, "logits": check_logits, "speed": check_speed, "memory": check_memory}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", choices=CHECKS, action="append", help="run this check, and not all of them")
sys.stdout.reconfigure(line_buffering=True)
problems = [problem for name in parser.parse_args().only or CHECKS for problem in CHECKS[name]()]
sys.exit("\n".join(f"FAILED: {problem}" for problem in problems) or None)
