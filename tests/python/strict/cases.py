"""Run by test_strict_mode.py, in strict mode and outside it."""

import contextlib
import os

import numpy
import pytest
import torch
import torch.distributed as dist
import torch.nn.functional as F

import torch_npu

IS_STRICT = os.environ.get("FOOTHILL_CHECK") == "strict"
LAST = torch.channels_last
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def refused(words):
    if not IS_STRICT:
        return contextlib.nullcontext()
    return pytest.raises(RuntimeError, match=f"strict mode: .*{words}")


@contextlib.contextmanager
def warned(words):
    with pytest.warns(UserWarning, match=words) if IS_STRICT else contextlib.nullcontext([]) as seen:
        yield
    assert [warning.filename for warning in seen] == [__file__] * IS_STRICT


def npu(*shape, dtype=torch.float32):
    return torch.ones(shape).to(dtype).npu()


def test_channels_last_may_be_had_but_not_asked_for():
    images = npu(2, 4, 3, 3)
    for ask in (images.to, images.contiguous, torch.nn.Conv2d(4, 4, 1).npu().to):
        with refused("leave memory_format out"):
            ask(memory_format=LAST)
    with refused("channels-last"):
        torch.empty(1, 2, 3, 4, 5, device="npu", memory_format=torch.channels_last_3d)
    with refused("channels-last"):
        torch.ones(2, 4, 3, 3).to("npu", memory_format=LAST)
    permuted = npu(2, 3, 3, 4).permute(0, 3, 1, 2).contiguous(memory_format=LAST)
    model = torch.nn.Sequential(torch.nn.Conv2d(4, 4, 2), torch.nn.GroupNorm(2, 4), torch.nn.BatchNorm2d(4))
    model.npu()(permuted).sum().backward()


def test_rank_above_8_is_for_views_and_whole_transfers():
    deep = npu(512).view([2] * 9)
    turned = deep.permute(*range(8, -1, -1))
    for copy in (turned.contiguous, turned.flatten, turned.cpu, deep.clone):
        with refused("9 dimensions"):
            copy()
    with warned("computes on at most 8"):
        deep + 1
    assert deep.cpu().npu().unsqueeze(0).select(1, 0).view(-1).sum().item() == 256
    assert turned[0].contiguous().dim() == 8


def test_complex_tensors_take_no_index_tensor():
    table, rows = npu(3, 2, dtype=torch.complex64), npu(2, dtype=torch.int64)
    with refused("index_select"):
        table[rows]
    assert table.index_select(0, rows).shape == table[1:].shape


def test_float64_is_held_but_not_multiplied_or_sorted():
    x = npu(2, 2, dtype=torch.float64)
    for call in (lambda: x @ x, lambda: F.linear(x, x), x.sort, lambda: x.repeat_interleave(2)):
        with refused(r"\.float\(\)"):
            call()
    with warned("lacks float64"):
        F.conv2d(x[None, None], x[None, None])
    assert (x.cos() * x / 2).sum().dtype == torch.float64


def test_a_refused_call_writes_nothing():
    x, out = npu(2, 2, dtype=torch.float64), npu(2, 2, dtype=torch.float64)
    with refused("float64"):
        torch.mm(x, x, out=out)
    assert out.sum().item() == (4 if IS_STRICT else 8)


def test_float8_is_cast_on_the_host():
    small = npu(4, dtype=torch.float8_e4m3fn)
    for cast in (small.float, lambda: npu(4).to(torch.float8_e5m2), lambda: npu(4).copy_(small)):
        with refused("cast on the CPU"):
            cast()
    assert small.clone().to("cpu", torch.float32).tolist() == [1] * 4
    assert torch.ones(4).to("npu", torch.float8_e5m2).is_npu


def test_dynamic_quant_takes_16_bits():
    with refused("float16 and bfloat16"):
        torch_npu.npu_dynamic_quant(npu(2, 32))
    assert torch_npu.npu_dynamic_quant(npu(2, 32, dtype=torch.bfloat16))[0].max().item() == 127


def test_an_operator_that_the_card_lacks_warns_once_and_computes(monkeypatch):
    with warned("aten::digamma.out: .* will fall back to run on the CPU"):
        result = npu(2).digamma()
    assert result.tolist() == npu(2).digamma_().tolist() == pytest.approx([-numpy.euler_gamma] * 2)
    monkeypatch.setenv("TORCH_NPU_FALLBACK_CPU_DISABLE", "1")
    with refused("TORCH_NPU_FALLBACK_CPU_DISABLE"):
        npu(2).digamma()


def test_so_does_a_custom_operator_with_only_a_cpu_kernel():
    library = torch.library.Library("strict_test", "DEF")
    for name, key in (
        ("on_cpu", "CPU"),
        ("on_npu", "PrivateUse1"),
        ("anywhere", "CompositeExplicitAutograd"),
    ):
        library.define(f"{name}(Tensor x) -> Tensor")
        library.impl(name, lambda x: x + 1, key)
    with warned("strict_test::on_cpu"):
        torch.ops.strict_test.on_cpu(torch.ops.strict_test.on_npu(torch.ops.strict_test.anywhere(npu(2))))


def test_a_custom_operator_is_not_taken_for_its_namesake():
    library = torch.library.Library("strict_names", "DEF")
    library.define("sort(Tensor x) -> Tensor")
    library.impl("sort", lambda x: x + 1, "PrivateUse1")
    assert torch.ops.strict_names.sort(npu(1, dtype=torch.float64)).item() == 2


def test_a_training_step_is_quiet():
    layer = torch.nn.TransformerEncoderLayer(8, 2, 16, batch_first=True).npu()
    optimizer = torch.optim.AdamW(layer.parameters())
    hidden, _ = torch.nn.LSTM(8, 8).npu()(layer(npu(2, 3, 8)))
    F.cross_entropy(hidden[0], npu(3, dtype=torch.int64)).backward()
    torch.nn.utils.clip_grad_norm_(layer.parameters(), 1.0)
    optimizer.step()
    assert all(parameter.isfinite().all() for parameter in layer.parameters())


def start_copy():
    return npu(2).to("cpu", non_blocking=True)


@pytest.mark.parametrize("read", [torch.Tensor.tolist, torch.sum, lambda host: host[1].item(), repr])
def test_reading_a_non_blocking_copy_early_is_reported(read):
    host = start_copy()
    with warned("synchronize"):
        read(host)
    assert host.tolist() == [1, 1]


def test_a_read_that_pytorch_cannot_see_gets_spoiled_values():
    buffer = torch.zeros(4).pin_memory()
    array = buffer.numpy()
    buffer[1:3].copy_(npu(2), non_blocking=True)
    assert numpy.isnan(array).tolist() == [False, IS_STRICT, IS_STRICT, False]
    assert buffer[3].item() == 0
    torch.npu.synchronize()
    assert array.tolist() == [0, 1, 1, 0]


def wait_through_another_stream():
    other = torch.npu.Stream()
    other.wait_stream(torch.npu.current_stream())
    other.synchronize()


@pytest.mark.parametrize(
    "wait",
    [
        torch.npu.synchronize,
        torch.accelerator.synchronize,
        lambda: torch.npu.current_stream().synchronize(),
        lambda: torch.npu.current_stream().record_event().query(),
        wait_through_another_stream,
        lambda: device_tensor.item(),
        lambda: device_tensor.cpu(),
        lambda: device_tensor.nonzero(),
    ],
)
def test_any_wait_that_covers_the_copy_will_do(wait):
    host = start_copy()
    wait()
    assert host.tolist() == [1, 1]


device_tensor = npu(1)


def test_a_wait_for_something_else_will_not():
    earlier = torch.npu.current_stream().record_event()
    host = start_copy()
    earlier.synchronize()
    torch.npu.Stream().synchronize()
    with warned("stale"):
        host.tolist()


def test_other_copies_need_no_wait():
    assert torch.zeros(2).copy_(npu(2), non_blocking=True).tolist() == [1, 1]
    assert start_copy().to("npu", non_blocking=True).sum().item() == 2


@pytest.fixture
def join(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    yield lambda backend: dist.init_process_group(backend, store=dist.HashStore(), rank=0, world_size=1)
    dist.destroy_process_group()


@pytest.mark.parametrize("backend", ["hccl", "cpu:gloo,npu:hccl", None])
def test_what_hccl_reduces_and_moves(join, backend):
    join(backend)
    wide = npu(2, dtype=torch.float64)
    for reduce in (dist.all_reduce, lambda x: dist.reduce(x, 0), lambda x: dist.reduce_scatter(x, [x])):
        with refused("Unsupported data type"):
            reduce(wide)
    with refused("ReduceOp.BOR"):
        dist.all_reduce(npu(2, dtype=torch.int32), dist.ReduceOp.BOR)
    for call in (dist.all_reduce, lambda x: dist.broadcast(x, 0), lambda x: dist.all_gather([npu(3, 2)], x)):
        with refused("must be contiguous"):
            call(npu(2, 3).T)
    dist.broadcast(wide, 0)
    dist.all_gather([npu(2, 3).T], npu(3, 2))
    dist.all_reduce(npu(2, 3, 3, 4).permute(0, 3, 1, 2), dist.ReduceOp.AVG)
    objects = [None]
    dist.all_gather_object(objects, "loss")
    dist.barrier(device_ids=[0])
    torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(2, 2).npu())(npu(2)).sum().backward()
    assert objects == ["loss"]


@pytest.mark.parametrize(("backend", "own", "other"), [("hccl", "npu", "cpu"), ("gloo", "cpu", "npu")])
def test_a_backend_takes_only_its_own_device(join, backend, own, other):
    join(backend)
    dist.all_reduce(torch.ones(2, device=own))
    with refused(f"device type {other}"):
        dist.all_reduce(torch.ones(2, device=other))
