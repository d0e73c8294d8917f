import sys

from support import JOBS, run


def test_a_cuda_script_runs_on_the_npu():
    assert "ran over hccl" in run(sys.executable, JOBS / "cuda_script.py", GLOO_SOCKET_IFNAME="lo").stdout
