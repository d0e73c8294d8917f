import torch.distributed as dist

from support import JOBS, torchrun


def test_hccl_is_the_default_for_npu_only():
    assert dist.is_hccl_available()
    assert [dist.get_default_backend_for_device(device) for device in ("npu", "cpu")] == ["hccl", "gloo"]


def test_collectives_work_and_two_processes_match_one():
    output = torchrun(2, JOBS / "collectives.py").stdout
    assert "npu:0 passed over hccl" in output and "npu:1 passed over hccl" in output


def test_ranks_that_disagree_are_told_and_batches_work():
    output = torchrun(2, JOBS / "disagreements.py").stdout
    assert "rank 0 passed" in output and "rank 1 passed" in output
