import threading

import pytest
import torch
from torch.utils._python_dispatch import _get_current_dispatch_mode
from torch.utils.checkpoint import checkpoint

import torch_npu


@pytest.fixture(autouse=True)
def _leaves_no_mode_behind():
    yield
    assert _get_current_dispatch_mode() is None


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.inference_mode])
def test_nothing_runs_until_a_replay_which_uses_the_same_memory(mode):
    with mode():
        x, calls, graph = torch.zeros(2, 3, device="npu"), [], torch.npu.NPUGraph()
        with torch.npu.graph(graph):
            calls.append(torch.npu.is_current_stream_capturing())
            y = x.add_(1).T.contiguous().half()[1:] * torch.full((), 2, device="npu")
            torch.add(y, y, out=(z := torch.empty(0, dtype=y.dtype, device="npu")))
    address = y.data_ptr()
    assert x.sum() == 0 and not torch.npu.is_current_stream_capturing()
    for step in (1, 2):
        graph.replay()
        assert x.unique().item() == step and z.tolist() == [[4 * step] * 2] * 2
    assert calls == [True] and y.data_ptr() == address


def test_a_whole_training_step_is_replayed():
    def prepare():
        torch.manual_seed(1)
        model = torch.nn.Sequential(torch.nn.Linear(4, 8), torch.nn.LayerNorm(8), torch.nn.Dropout()).npu()
        optimizer, x = torch.optim.SGD(model.parameters(), lr=0.1), torch.randn(5, 4).npu()

        def step():
            optimizer.zero_grad()
            checkpoint(model, x, use_reentrant=False).square().mean().backward()
            optimizer.step()

        return list(model.parameters()), step

    expected, step = prepare()
    for _ in range(3):
        step()
    parameters, step = prepare()
    with torch.npu.graph(graph := torch.npu.NPUGraph()):
        step()
    for _ in range(3):
        graph.replay()
    torch.testing.assert_close(parameters, expected, rtol=0, atol=0)


def test_pinned_memory_is_read_and_written_by_each_replay():
    source, target = torch.zeros(2).pin_memory(), torch.zeros(2).pin_memory()
    with torch.npu.graph(graph := torch.npu.NPUGraph()):
        target.copy_(source.to("npu", non_blocking=True) + 1, non_blocking=True)
    source.fill_(4)
    graph.replay()
    torch.npu.synchronize()
    assert target.tolist() == [5, 5]


def test_a_compiled_function_and_an_operator_without_a_shape_rule_are_captured():
    library = torch.library.Library("graph_test", "DEF")
    library.define("accumulate(Tensor(a!) total) -> Tensor")
    library.impl("accumulate", lambda total: total.add_(1).clone(), "CPU")
    compiled, x = torch.compile(lambda x: x * 2), torch.zeros(1, device="npu")
    compiled(x)
    with torch.npu.graph(graph := torch.npu.NPUGraph()):
        y = compiled(torch.ops.graph_test.accumulate(x))
    graph.replay()
    graph.replay()
    assert (x.item(), y.item()) == (2, 4)


@pytest.mark.parametrize(
    "wait", [torch.Tensor.item, torch.Tensor.cpu, torch.nonzero, lambda _: torch.npu.synchronize()]
)
def test_a_capture_cannot_wait_for_values(wait):
    graph, x = torch.npu.NPUGraph(), torch.ones(1, device="npu")
    with pytest.raises(RuntimeError, match="A graph is being captured"), torch.npu.graph(graph):
        wait(x)
    with pytest.raises(RuntimeError, match="without a preceding successful capture"):
        graph.replay()


def test_misuse_is_explained():
    graph = torch.npu.NPUGraph()
    with pytest.raises(RuntimeError, match="non-default stream"):
        graph.capture_begin()
    with pytest.raises(RuntimeError, match="needs a graph that is being captured"):
        torch.npu.graph_task_group_begin(None)
    with torch.npu.graph(graph, pool=(pool := torch.npu.graph_pool_handle())):
        pass
    assert graph.pool() == pool
    with pytest.raises(RuntimeError, match="auto_dispatch_capture"):
        graph.update([{}])
    with pytest.raises(RuntimeError, match="already owns"), torch.npu.graph(graph):
        pass
    assert torch.npu.current_stream() == torch.npu.default_stream()


class Attention:
    """Averages the values 0, 1, 2 and so on, so that its result tells how many keys it saw."""

    def __init__(self):
        self.zeros = torch.zeros(1, 1, 8, 16, dtype=torch.float16, device="npu")
        self.values = self.zeros + torch.arange(8, device="npu")[:, None]
        self.out = [torch.zeros(1, 1, 1, 16).half().npu(), torch.zeros(1).half().npu()]

    def __call__(self, length):
        options = {"input_layout": "BNSD", "actual_seq_lengths_kv": [length], "out": self.out}
        torch_npu.npu_fused_infer_attention_score.out(
            self.zeros[:, :, :1], self.zeros, self.values, **options
        )
        return self.out[0][0, 0, 0, 0]


def in_a_thread(function):
    thread = threading.Thread(target=function)
    thread.start()
    thread.join()


@pytest.mark.parametrize("when", ["before", "after", "after, in a thread"])
def test_automatic_updates(when):
    attend, graph = Attention(), torch.npu.NPUGraph()
    with torch.npu.graph(graph, auto_dispatch_capture=True):
        lengths = torch.stack([2 * attend(1) + 1 for _ in range(2)])
    for entries in ([3], [5, 8]):

        def update(entries=entries):
            graph.update(cpu_update_input=[{"actual_seq_lengths_kv": [length]} for length in entries])

        if when == "before":
            update()
        graph.replay()
        queued_behind = lengths + 0
        if when != "before":
            update() if when == "after" else in_a_thread(update)
        assert queued_behind.tolist() == [entries[0], entries[-1]]
    graph.replay()
    assert lengths.tolist() == [5, 8]
    torch.npu.synchronize()
    with pytest.raises(RuntimeError, match="has 3 entries, but the graph has 2"):
        graph.update([{}] * 3)
    with pytest.warns(match="which no captured attention call takes"):
        graph.update([{"lengths": [1]}])


def test_a_task_group_is_updated_after_its_replay():
    attend, graph, event, side = (
        Attention(),
        torch.npu.NPUGraph(),
        torch.npu.ExternalEvent(),
        torch.npu.Stream(),
    )
    with torch.npu.graph(graph):
        stream = torch.npu.current_stream()
        event.wait(stream)
        event.reset(stream)
        torch.npu.graph_task_group_begin(stream)
        mean = attend(1)
        handle = torch.npu.graph_task_group_end(stream)
        seen = 2 * mean + 1
    assert isinstance(handle, torch_npu._C._NPUTaskGroupHandle)
    for length in (4, 7):
        graph.replay()
        with pytest.raises(RuntimeError, match="waits for an ExternalEvent"):
            seen.item()
        with torch.npu.stream(side):
            torch.npu.graph_task_update_begin(side, handle)
            attend(length)
            torch.npu.graph_task_update_end(side)
            event.record(side)
        assert seen.item() == length
