"""Strict mode lasts for a process, so its cases run under a pytest of their own."""

import sys
import textwrap
from pathlib import Path

from support import run, run_python

CASES = Path(__file__).parent / "strict" / "cases.py"
PYTEST = (sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-p", "no:xdist")


def test_each_restriction_is_reported_in_strict_mode():
    run(*PYTEST, "--foothill-strict", CASES)


def test_nothing_is_reported_outside_it():
    run(*PYTEST, CASES, FOOTHILL_CHECK=None)


def test_the_option_fails_only_the_tests_at_fault(tmp_path):
    source = """
        import torch, torch_npu

        def test_refused():
            torch.eye(2, dtype=torch.float64).npu().sort()

        def test_early_read():
            torch.ones(2).npu().to("cpu", non_blocking=True).sum()

        def test_slow_but_right():
            torch.ones(2).npu().lgamma()

        def test_right():
            assert torch.ones(2).npu().sum().item() == 2
    """
    (tmp_path / "test_user.py").write_text(textwrap.dedent(source))
    report = run(*PYTEST, "--foothill-strict", "--rootdir", tmp_path, tmp_path, check=False).stdout
    assert "2 failed, 2 passed, 1 warning" in report
    assert "::test_refused" in report and "::test_early_read" in report


FALLBACKS = """
    import torch, torch_npu
    x = torch.ones(2).npu()
    for _ in range(3):
        torch.fmax(x, x)
    print(torch.distributions.Gamma(x, x).log_prob(x).tolist())
"""


def test_fallbacks_are_listed_at_exit_with_the_users_line():
    result = run_python(FALLBACKS, FOOTHILL_CHECK="strict", FOOTHILL_LIST_FALLBACKS=1)
    assert result.stdout == "[-1.0, -1.0]\n"
    assert result.stderr.count("will fall back to run on the CPU") == 2
    assert "<string>:6: UserWarning: aten::lgamma.out" in result.stderr
    assert [line.strip() for line in result.stderr.splitlines()[-3:]] == [
        "foothill: operators that the card would hand to the CPU: 2",
        "3 x aten::fmax.out, first at <string>:5",
        "1 x aten::lgamma.out, first at <string>:6",
    ]
