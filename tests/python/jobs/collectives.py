"""Run by torchrun with two processes: every kind of collective, then data-parallel training."""

import copy

import pytest
import torch
import torch.distributed as dist
from torch import nn
from torch.distributed.algorithms.ddp_comm_hooks import default_hooks
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard

import torch_npu


def values(*numbers):
    return torch.tensor(numbers, dtype=torch.float32, device="npu")


def check_collectives(rank):
    for operation, expected in ((dist.ReduceOp.SUM, 3), (dist.ReduceOp.MAX, 2), (dist.ReduceOp.AVG, 1.5)):
        (result,) = dist.all_reduce(x := values(rank + 1), operation, async_op=True).get_future().wait()
        assert result.device == x.device and result.item() == x.item() == expected

    dist.broadcast(x := values(rank), src=1)
    assert x.item() == 1
    dist.all_gather(parts := [values(9), values(9)], values(rank))
    assert [part.item() for part in parts] == [0, 1]
    dist.all_gather_into_tensor(x := values([9, 9]), values(rank))
    assert x.tolist() == [[0, 1]]
    dist.reduce_scatter_tensor(x := values(9), values(1, 2))
    assert x.item() == 2 * (rank + 1)
    dist.reduce_scatter(x := values(9), [values(1), values(2)])
    assert x.item() == 2 * (rank + 1)
    dist.all_to_all_single(x := values(9, 9), values(rank, rank + 2))
    assert x.tolist() == [2 * rank, 2 * rank + 1]
    dist.all_to_all(parts, [values(rank), values(rank + 2)])
    assert [part.item() for part in parts] == [2 * rank, 2 * rank + 1]

    x = values(rank)
    (dist.recv if rank else dist.send)(x, 1 - rank)
    assert x.item() == 0
    dist.all_gather_object(names := [None, None], f"rank {rank}")
    assert names == ["rank 0", "rank 1"]
    dist.all_reduce(x := values(1), group=dist.new_group([0, 1], backend="npu:hccl"))
    assert x.item() == 2
    dist.barrier(device_ids=[rank])
    with pytest.raises(RuntimeError, match="non-overlapping and dense"):
        dist.all_reduce(values(1, 2, 3)[::2])


def check_what_gloo_lacks(rank):
    dist.all_reduce(x := values(300 + rank).short())
    assert x.item() == 601
    dist.all_gather(parts := [values(0).short() for _ in range(2)], values(300 + rank).short())
    assert torch.cat(parts).tolist() == [300, 301]
    dist.broadcast(x := torch.tensor([2**64 - 1 - rank], dtype=torch.uint64).npu(), 1)
    assert x.item() == 2**64 - 2
    dist.all_reduce(x := values(100 + 4 * rank).char(), dist.ReduceOp.AVG)
    assert x.item() == 102
    dist.reduce_scatter_tensor(x := values(9), source := values(1, 2), dist._make_nccl_premul_sum(0.25))
    assert x.item() == (rank + 1) / 2 and source.tolist() == [1, 2]

    dist.all_gather(parts := [values(9), values(9, 9)], values(*[rank] * (rank + 1)))
    assert torch.cat(parts).tolist() == [0, 1, 1]
    dist.all_to_all(parts := [values(*[9] * rank), values(*[9] * rank)], [values(), values(rank)])
    assert torch.cat(parts).tolist() == [0, 1] * rank
    with pytest.raises(RuntimeError, match="rank 0 sends 4 bytes to rank 1, which expects 8"):
        dist.all_to_all([values(*[9] * (rank + 1)), values(9)], [values(1), values(1)])


def check_group_names(rank):
    hccl = torch_npu._C._distributed_c10d.ProcessGroupHCCL
    options = hccl.Options()
    options.hccl_config = {"hccl_buffer_size": 64}
    backends = [
        group._get_backend(torch.device("npu"))
        for group in (dist.group.WORLD, dist.new_group([0, 1], pg_options=options))
    ]
    dist.all_gather_object(names := [None, None], [backend.get_hccl_comm_name(rank) for backend in backends])
    assert names[0] == names[1] and len(set(names[0])) == 2 and isinstance(backends[0], hccl)


def check_capture(rank):
    x = values(rank + 1)
    with torch.npu.graph(graph := torch.npu.NPUGraph()):
        dist.all_reduce(x)
    assert x.item() == rank + 1
    graph.replay()
    graph.replay()
    assert x.item() == 6


def train(model, inputs, targets):
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
    for _ in range(4):
        optimizer.zero_grad()
        nn.functional.mse_loss(model(inputs), targets).backward()
        optimizer.step()
    return [p.full_tensor() if hasattr(p, "full_tensor") else p for p in model.parameters()]


def check_training(rank):
    def with_python_hook(module):
        parallel = nn.parallel.DistributedDataParallel(module, gradient_as_bucket_view=True)
        parallel.register_comm_hook(None, default_hooks.allreduce_hook)
        return parallel

    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(6, 8), nn.LayerNorm(8), nn.Tanh(), nn.Linear(8, 2)).npu()
    inputs, targets = torch.randn(8, 6).npu(), torch.randn(8, 2).npu()
    expected = train(copy.deepcopy(model), inputs, targets)
    for parallelise in (
        lambda module: nn.parallel.DistributedDataParallel(module, device_ids=[rank]),
        with_python_hook,
        lambda module: fully_shard(module, mesh=init_device_mesh("npu", (2,))),
    ):
        trained = train(parallelise(copy.deepcopy(model)), inputs[rank::2], targets[rank::2])
        torch.testing.assert_close(trained, expected)


dist.init_process_group("hccl")
torch.npu.set_device(dist.get_rank())
for check in (check_collectives, check_what_gloo_lacks, check_group_names, check_capture, check_training):
    check(dist.get_rank())
print(f"npu:{torch.npu.current_device()} passed over {dist.get_backend()}")
dist.destroy_process_group()
