"""torch.npu: devices, streams, memory, random numbers and mixed precision."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.checkpoint import checkpoint

import torch_npu


def test_identity():
    assert torch.npu is torch_npu.npu and torch.npu.is_available() and torch.npu.device_count() == 2
    assert torch.accelerator.current_accelerator().type == "npu"
    assert (torch.npu.get_device_name(), torch.npu.get_soc_version()) == ("Ascend910B1", 220)
    assert torch.npu.get_device_properties(1).total_memory == torch.npu.mem_get_info()[1] > 0
    assert torch_npu.__version__.split(".")[:2] == torch.__version__.split(".")[:2]
    assert len(torch_npu.__version__.split(".")) >= 3


def test_a_missing_device_is_explained():
    with pytest.raises(AssertionError, match="npu:2"):
        torch.npu.get_device_name(2)
    for use in (lambda: torch.npu.set_device("npu:2"), lambda: torch.ones(1, device="npu:2")):
        with pytest.raises(RuntimeError, match="FOOTHILL_DEVICE_COUNT"):
            use()
    with pytest.raises(ValueError, match="npu device"):
        torch.npu.set_device("cpu")


def test_the_current_device_belongs_to_the_thread():
    with torch.npu.device("npu:1"), ThreadPoolExecutor() as pool:
        assert torch.ones(1).npu().device.index == torch.ones(1, device="npu").device.index == 1
        assert pool.submit(torch.npu.current_device).result() == 0
    assert torch.npu.current_device() == 0


@pytest.mark.parametrize("on_worker_thread", [False, True])
def test_backward_runs_kernels_on_any_thread(on_worker_thread):
    x = torch.randn(4, 8, device="npu:1", requires_grad=True)
    with torch.autograd.set_multithreading_enabled(on_worker_thread):
        F.layer_norm(x, [8])[:, 0].sum().backward()
    assert x.grad.device == x.device and x.grad.abs().sum() > 0
    torch.testing.assert_close(x.grad.sum(1).cpu(), torch.zeros(4))


def test_streams_nest_and_restore():
    default, side = torch.npu.default_stream(), torch.npu.Stream(device=1)
    assert torch.npu.current_stream() == default != side
    with torch.npu.stream(side):
        assert (torch.npu.current_stream(), torch.npu.current_device()) == (side, 1)
        x = torch.ones(2, device="npu")
    default.wait_stream(side)
    x.record_stream(side)
    assert torch.npu.current_stream() == default and torch.npu.current_stream(1) == torch.npu.default_stream(
        1
    )
    assert side.query() and x.tolist() == [1, 1]


def test_events():
    start, end = torch.npu.Event(enable_timing=True), torch.npu.Event(enable_timing=True)
    start.record()
    with pytest.raises((RuntimeError, ValueError), match="recorded"):
        start.elapsed_time(end)
    torch.npu.Stream().record_event(end).synchronize()
    torch.npu.current_stream().wait_event(end)
    assert end.query() and start.elapsed_time(end) > 0 > end.elapsed_time(start)


def test_memory_statistics_count_results_of_every_origin():
    def used():
        return torch.npu.memory_allocated(1) - baseline

    baseline, mebibyte = torch.npu.memory_allocated(1), 1 << 20
    torch.npu.reset_peak_memory_stats(1)
    allocated = torch.empty(mebibyte, dtype=torch.uint8, device="npu:1")
    computed = allocated + 1
    grown = torch.neg(computed, out=allocated.new_empty(0))
    view = grown[1:]
    assert used() == 3 * mebibyte
    del allocated, computed, grown
    assert used() == mebibyte
    del view
    torch.npu.empty_cache()
    assert used() == 0 and torch.npu.max_memory_allocated(1) == baseline + 3 * mebibyte
    torch.npu.reset_max_memory_allocated(1)
    assert torch.npu.max_memory_reserved(1) == torch.npu.memory_reserved(1) == baseline


def test_recycled_blocks_are_never_shared():
    for _ in range(2):
        blocks = [torch.full((5 << 20,), value, dtype=torch.uint8, device="npu") for value in range(3)]
        assert [block.unique().item() for block in blocks] == [0, 1, 2]


def test_exhausting_memory_raises_the_usual_error():
    torch.npu.reset_accumulated_memory_stats()
    with pytest.raises(torch.OutOfMemoryError, match="out of memory"):
        torch.empty(1 << 58, dtype=torch.uint8, device="npu")
    assert "NPU OOMs: 1 " in torch.npu.memory_summary()


DRAWS = {
    "randn": lambda: torch.randn(65, device="npu"),
    "randperm": lambda: torch.randperm(64, device="npu"),
    "dropout": lambda: F.dropout(torch.ones(64, device="npu")),
    "multinomial": lambda: torch.ones(64, device="npu").multinomial(32),
    "rrelu": lambda: F.rrelu(-torch.ones(64, device="npu"), training=True),
}


@pytest.mark.parametrize("name", DRAWS)
def test_draws_come_from_the_device_generator(name):
    draw, cpu_state, state = DRAWS[name], torch.get_rng_state(), torch.npu.get_rng_state()
    first, second = draw(), draw()
    assert not torch.equal(first, second) and torch.equal(torch.get_rng_state(), cpu_state)
    torch.npu.random.set_rng_state(state)
    assert torch.equal(draw(), first)
    torch.npu.manual_seed(1)
    assert not torch.equal(draw(), first) and torch.npu.initial_seed() == 1


def test_successive_draws_are_independent_and_well_distributed():
    draws = torch.stack([torch.rand(2, device="npu") for _ in range(4000)]).cpu()
    assert draws.mean().item() == pytest.approx(0.5, abs=0.02)
    assert torch.corrcoef(torch.stack([draws[1:, 0], draws[:-1, 0], draws[1:, 1]])).triu(1).abs().max() < 0.06


def test_an_explicit_generator():
    generator = torch.Generator("npu").manual_seed(5)
    first = torch.rand(4, device="npu", generator=generator)
    generator.set_offset(0)
    assert torch.equal(torch.rand(4, device="npu", generator=generator.clone_state()), first)
    with pytest.raises(RuntimeError, match="Expected a 'npu' device type for generator"):
        torch.rand(4, device="npu", generator=torch.Generator())
    with pytest.raises(RuntimeError, match="16 bytes"):
        generator.set_state(torch.get_rng_state())


@pytest.mark.parametrize("p", [0.25, 1.0])
def test_checkpointing_repeats_dropout(p):
    x = torch.ones(4000, device="npu", requires_grad=True)
    y = checkpoint(F.dropout, x, p, use_reentrant=False)
    y.sum().backward()
    assert torch.equal(x.grad, y.detach()) and y.eq(0).float().mean().item() == pytest.approx(p, abs=0.03)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
def test_autocast_policies(dtype):
    x = torch.randn(4, 4, device="npu")
    with torch.autocast("npu", dtype):
        low = F.linear(x, x)
        assert {low.dtype, torch.einsum("ij,jk", x, x).dtype, low.relu().dtype} == {dtype}
        wide = [low.exp(), low.softmax(0), low.sum(), F.layer_norm(low, [4]), torch.atan2(low, x)]
        assert {result.dtype for result in wide} == {torch.float32}
        assert (x.cpu() @ x.cpu()).dtype == torch.float32
        with pytest.raises(RuntimeError, match="unsafe to autocast"):
            F.binary_cross_entropy(low.sigmoid(), low.sigmoid())


def test_the_gradient_scaler_skips_a_step_that_overflows():
    layer, scaler = nn.Linear(2, 1, device="npu"), torch.npu.amp.GradScaler(init_scale=2.0**16)
    optimizer, moved = torch.optim.SGD(layer.parameters(), lr=0.1), []
    for _ in range(2):
        before = layer.weight.clone()
        optimizer.zero_grad()
        with torch.npu.amp.autocast():
            loss = layer(torch.ones(1, 2, device="npu")).sum()
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
        moved.append(not torch.equal(before, layer.weight))
    assert moved == [False, True] and scaler.get_scale() == 2.0**15


def test_switches_for_the_card_are_accepted():
    torch.npu.set_compile_mode(jit_compile=False)
    torch.npu.config.allow_internal_format = False
    torch.npu.use_compatible_impl(True)
    assert torch.npu.is_jit_compile_false()
