"""The example project, from its sources to PyTorch, as docs/operator-projects.md goes through it."""

import shutil
import sys

from foothill import _native
from support import EXAMPLES, run

CHECKS = """
import pytest, torch
from soft_clip import soft_clip

x = torch.linspace(-9, 9, 11).npu()
expected = 2 * x / (2 + x.abs())
torch.testing.assert_close(torch.compile(soft_clip, backend="aot_eager", fullgraph=True)(x, 2.0), expected)
with torch.npu.stream(torch.npu.Stream()):
    torch.testing.assert_close(soft_clip(x, 2.0), expected)
assert soft_clip(x[:0], 2.0).shape == (0,)
with pytest.raises(RuntimeError, match="x has dtype INT32, but must be FLOAT16 or FLOAT32"):
    soft_clip(x.int(), 2.0)
with pytest.raises(RuntimeError, match=r"of SoftClip .*soft_clip.cpp.* returned GRAPH_FAILED"):
    soft_clip(x, -1.0)
"""


def test_the_example_runs_in_pytorch_with_autograd(tmp_path, monkeypatch):
    project = shutil.copytree(EXAMPLES.parent / "operator_project", tmp_path / "soft clip")
    run(_native.prefix() / "bin/foothill-opbuild", project, "--install-path", tmp_path)
    monkeypatch.chdir(project / "extension")
    run(sys.executable, "setup.py", "build_ext", "--inplace")

    missing = run(sys.executable, "soft_clip.py", check=False, ASCEND_OPP_PATH=tmp_path / "nothing")
    assert "aclnnSoftClipGetWorkspaceSize is in none of these" in missing.stderr
    package = tmp_path / "vendors/customize"
    result = run(
        sys.executable, "soft_clip.py", ASCEND_CUSTOM_OPP_PATH=package, FOOTHILL_ASCENDC_CHECK="strict"
    )
    assert result.stdout.count("agree with the formula") == 2
    (tmp_path / "vendors/config.ini").write_text("load_priority=other,customize\n")
    run(sys.executable, "-c", CHECKS, ASCEND_OPP_PATH=tmp_path)
