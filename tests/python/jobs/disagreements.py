"""Run by torchrun with two processes: calls on which the ranks differ, batches, and asynchrony."""

import pytest
import torch
import torch.distributed as dist

import torch_npu  # noqa: F401

COLLECTIVES = [
    lambda x: dist.all_reduce(x),
    lambda x: dist.all_reduce(x, async_op=True).wait(),
    lambda x: dist.all_reduce(x, async_op=True).get_future().wait(),
    lambda x: dist.broadcast(x, 0),
    lambda x: dist.reduce(x, 0),
    lambda x: dist.all_gather([x, x.clone()], x.clone()),
    lambda x: dist.all_gather_into_tensor(x, x[:1].clone()),
    lambda x: dist.reduce_scatter(x, [x.clone(), x.clone()]),
    lambda x: dist.reduce_scatter_tensor(x[:1], x.clone()),
    lambda x: dist.all_to_all_single(x, x.clone()),
    lambda x: dist.all_to_all([x, x.clone()], [x.clone(), x.clone()]),
    lambda x: dist.gather(x.clone(), [x, x.clone()] if rank == 0 else None, 0),
    lambda x: dist.scatter(x, [x.clone(), x.clone()] if rank == 0 else None, 0),
]


def ones(count=2, dtype=torch.float32):
    return torch.ones(count, dtype=dtype, device="npu")


def check_types():
    for first, second in (("float16", "bfloat16"), ("float32", "float16"), ("int32", "float32")):
        x = ones(dtype=getattr(torch, (first, second)[rank])) + rank
        for collective in COLLECTIVES:
            with pytest.raises(RuntimeError, match=f"rank 0 calls .* {first}, but rank 1 calls .* {second}"):
                collective(x)
        if rank == 0:
            dist.send(x, 1)
        else:
            with pytest.raises(
                RuntimeError, match=f"rank 0 sends 2 {first}, but rank 1 calls recv of 2 {second}"
            ):
                dist.recv(x)
        assert x.tolist() == [1 + rank] * 2


def check_counts_and_calls():
    with pytest.raises(RuntimeError, match="all_reduce of 2 float32, but rank 1 calls all_reduce of 3"):
        dist.all_reduce(ones(2 + rank))
    with pytest.raises(RuntimeError, match="rank 0 calls barrier, but rank 1 calls broadcast"):
        dist.broadcast(ones(), 0) if rank else dist.barrier()


def check_that_an_asynchronous_call_does_not_wait_for_the_other_rank():
    total, token = ones(), ones() * 5 * rank
    if rank == 0:
        work = dist.all_reduce(total, async_op=True)
        assert dist.recv(token) == 1
        work.wait()
    else:
        dist.send(token, 0)  # It returns only once rank 0 has got as far as receiving.
        dist.all_reduce(total)
    assert (total.tolist(), token.tolist()) == ([2, 2], [5, 5])


def check_batches():
    for asynchronous in (False, True):
        first, second, gathered, received = ones(), ones() * 5, ones(4), ones()
        with dist._coalescing_manager(device=first.device, async_ops=asynchronous) as batch:
            dist.all_reduce(first)
            dist.all_reduce(second)
        batch.wait()
        with dist._coalescing_manager(device=first.device):
            dist.all_gather_into_tensor(gathered, ones() * rank)
        assert (first.tolist(), second.tolist(), gathered.tolist()) == ([2, 2], [10, 10], [0, 0, 1, 1])
    exchange = [dist.P2POp(dist.isend, ones() * rank, 1 - rank), dist.P2POp(dist.irecv, received, 1 - rank)]
    for work in dist.batch_isend_irecv(exchange):
        work.wait()
    assert received.tolist() == [1 - rank] * 2


def check_that_a_callback_can_wait_for_a_collective():
    def reduce_again(future):
        dist.all_reduce(total := future.value()[0])
        return total

    with torch.inference_mode():
        future = dist.all_reduce(ones(), async_op=True).get_future()
        assert future.then(reduce_again).wait().tolist() == [4, 4]


dist.init_process_group("hccl")
rank = dist.get_rank()
torch.npu.set_device(rank)
check_types()
check_counts_and_calls()
check_that_an_asynchronous_call_does_not_wait_for_the_other_rank()
check_batches()
check_that_a_callback_can_wait_for_a_collective()
print(f"rank {rank} passed")  # The group is left for exit to clean up.
