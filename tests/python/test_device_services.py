"""The less used names of torch.npu and torch_npu.utils: C streams, pinned memory, buffers and debugging."""

import ctypes

import pytest
import torch

import torch_npu
from foothill import _native
from torch_npu.utils import get_part_combined_tensor, is_combined_tensor_valid, npu_combine_tensors


@pytest.fixture
def c_stream():
    handle = ctypes.c_void_p()
    assert torch.npu.npurt().npuStreamCreate(ctypes.addressof(handle)) == 0
    yield handle
    assert torch.npu.npurt().npuStreamDestroy(handle.value) == 0


@pytest.mark.parametrize("reads", ["natively", "by the fallback", "after synchronize"])
def test_operators_follow_what_c_code_queued_on_an_external_stream(c_stream, reads):
    x = torch.zeros(1 << 22, dtype=torch.uint8, device="npu")
    size, runtime = ctypes.c_size_t(x.numel()), _native.load("ascendcl")
    stream = torch.npu.ExternalStream(c_stream.value)
    for value in range(1, 9):
        assert runtime.aclrtMemsetAsync(ctypes.c_void_p(x.data_ptr()), size, value, size, c_stream) == 0
    if reads == "after synchronize":
        torch.npu.synchronize()
        assert x[-1].item() == 8
        return
    with torch.npu.stream(stream):
        assert torch.npu.current_stream().npu_stream == c_stream.value
        assert (x[-1].float() if reads == "natively" else x[-1].neg().neg()).item() == 8


def test_an_external_stream_refuses_what_the_card_does(c_stream):
    with pytest.raises(RuntimeError, match="external stream"):
        torch.npu.ExternalStream(c_stream.value).synchronize()
    with pytest.raises(ValueError, match="stream_ptr"):
        torch.npu.ExternalStream(0)


def test_registered_memory_counts_as_pinned():
    x, runtime = torch.ones(100), torch.npu.npurt()
    assert runtime.npuHostRegister(x.data_ptr(), x.nbytes, 0) == 0
    assert x.is_pinned() and runtime.npuHostRegister(x.data_ptr(), x.nbytes, 0) != 0
    assert runtime.npuHostUnregister(x.data_ptr()) == 0
    assert not x.is_pinned() and runtime.npuHostUnregister(x.data_ptr()) != 0
    pinned = x.pin_memory()
    assert runtime.npuHostUnregister(pinned.data_ptr()) != 0


def test_pinned_memory_is_counted():
    torch.npu.reset_peak_host_memory_stats()
    torch.npu.reset_accumulated_host_memory_stats()
    before = torch.npu.host_memory_stats()
    torch.empty(1000, pin_memory=True)
    growth = {name: value - before[name] for name, value in torch.npu.host_memory_stats().items()}
    assert [growth[f"allocated_bytes.{part}"] for part in ("current", "peak", "freed")] == [0, 4000, 4000]
    assert growth["allocations.allocated"] == 1


def test_raw_blocks_are_counted_until_they_are_deleted():
    before = torch.npu.memory_allocated()
    address = torch.npu.caching_allocator_alloc(1000)
    assert torch.npu.memory_allocated() == before + 1024
    torch.npu.caching_allocator_delete(address)
    assert torch.npu.memory_allocated() == before
    with pytest.raises(RuntimeError, match="not a live result"):
        torch.npu.caching_allocator_delete(address)


@pytest.mark.parametrize("wait", [torch.Tensor.item, torch.Tensor.cpu])
def test_sync_debug_mode_reports_waits(wait):
    x = torch.ones(1, device="npu")
    try:
        torch.npu.set_sync_debug_mode("error")
        (x + 1).to("cpu", non_blocking=True)
        with pytest.raises(RuntimeError, match="synchronizing"):
            wait(x)
        torch.npu.set_sync_debug_mode(1)
        with pytest.warns(match="synchronizing"):
            wait(x)
    finally:
        torch.npu.set_sync_debug_mode(0)


def test_the_memory_summary_is_a_table_of_the_statistics():
    kept = torch.empty(1 << 20, device="npu")
    lines = torch.npu.memory_summary().splitlines()
    now, peak = next(line for line in lines if "Allocated memory" in line).split("|")[2:4]
    assert kept.nbytes >> 10 <= int(now) == torch.npu.memory_allocated() >> 10 <= int(peak)
    assert {len(line) for line in lines} == {77}


def test_a_tensor_that_outgrows_its_storage_is_not_pointed_into_another():
    shrunk, target = torch.zeros(4, 4, device="npu"), torch.zeros(8, device="npu")
    shrunk.untyped_storage().resize_(16)
    with pytest.raises(RuntimeError, match="reaches element 15 of a storage that has only 4"):
        torch_npu.npu_change_data_ptr(shrunk, target, 0)


def test_combined_tensors_share_one_buffer():
    tensors = [torch.arange(count, device="npu").float() for count in (2, 3)]
    view, combined = tensors[1][1:], npu_combine_tensors(tensors)
    combined += 10
    assert combined.tolist() == [10, 11, 10, 11, 12] and view.tolist() == [11, 12]
    assert get_part_combined_tensor(combined, 1, 2).tolist() == [11, 10]
    assert is_combined_tensor_valid(combined, tensors) and not is_combined_tensor_valid(
        combined, [view.clone()]
    )
    with pytest.raises(RuntimeError, match="do not fit at index 4"):
        get_part_combined_tensor(combined, 4, 2)
    combined.untyped_storage().resize_(0)
    del combined
    torch.full((5,), -1.0, device="npu")
    assert tensors[0].tolist() == [10, 11]


def test_deterministic_mode_holds_between_two_places_in_both_passes():
    seen, x = [], torch.ones(2, device="npu", requires_grad=True)

    def note(*_):
        seen.append(torch.are_deterministic_algorithms_enabled())

    inside = torch.npu.enable_deterministic_with_backward(x) * 2
    inside.register_hook(note)
    note()
    outside = torch.npu.disable_deterministic_with_backward(inside)
    note()
    outside.sum().backward()
    note()
    assert seen == [True, False, True, False] and x.grad.tolist() == [2, 2]


def test_a_graph_prints_and_saves_in_each_replay(capsys, tmp_path):
    graph, x = torch.npu.NPUGraph(), torch.zeros(1, device="npu")
    with torch.npu.graph(graph):
        torch_npu.print_npugraph_tensor(x.add_(1), tensor_name="x")
        torch_npu.save_npugraph_tensor(x, save_path=str(tmp_path / "my x.pt"))
    assert capsys.readouterr().out == "" and not list(tmp_path.iterdir())
    graph.replay()
    graph.replay()
    assert [line[:14] for line in capsys.readouterr().out.splitlines()] == [
        "x=tensor([1.])",
        "x=tensor([2.])",
    ]
    assert [torch.load(tmp_path / f"my x_device_0_{i}.pt").item() for i in range(2)] == [1, 2]


def test_the_seed_stays_during_a_capture():
    with pytest.raises(RuntimeError, match="seed cannot change"), torch.npu.graph(torch.npu.NPUGraph()):
        torch.npu.manual_seed(1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"split": 1}, "no option 'split'"),
        ({"split_mode": "1"}, "split_mode is '1'"),
        ("x", "optimize_options"),
    ],
)
def test_super_kernel_options_are_checked(options, cause):
    torch.npu.NPUGraph().super_kernel_optimize({"split_mode": 1, "dcci_disable_on_kernel": ["a"]})
    with pytest.raises(RuntimeError, match=cause):
        torch.npu.NPUGraph().super_kernel_optimize(options)


def test_versions_compare_by_their_numbers():
    at_least = torch_npu.npu.utils._is_gte_cann_version
    assert [at_least(text) for text in ("8.1.RC1", "8.5.RC1", "8.5.0", "8.10.0", "9.0.T1")] == [True] * 3 + [
        False
    ] * 2


def test_half_cross_entropy_is_rounded_once():
    x, target = (torch.rand(500) * 10).half(), torch.randint(2, (500,)).half()
    loss = torch.nn.BCEWithLogitsLoss(reduction="none")
    found, exact = loss(x.npu(), target.npu()).cpu(), loss(x.double(), target.double())
    assert found.dtype == torch.float16
    torch.testing.assert_close(found.double(), exact, rtol=2**-11, atol=2e-6)


def test_recorded_times_differ_by_the_elapsed_time():
    start, end = (torch.npu.Event(enable_timing=True) for _ in range(2))
    start.record()
    torch.ones(1000, device="npu").sum()
    end.record()
    assert (
        0 < end.recorded_time() - start.recorded_time() == pytest.approx(start.elapsed_time(end) * 1e3, abs=1)
    )
