import copy

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch._inductor import metrics

import torch_npu


@pytest.fixture(autouse=True)
def _forget_graphs():
    torch.compiler.reset()


@pytest.mark.parametrize("backend", ["inductor", "aot_eager"])
def test_training_with_changing_shapes_matches_eager(backend):
    eager = nn.Sequential(
        nn.Conv2d(2, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.Flatten(), nn.LayerNorm(16)
    ).npu(1)
    model = copy.deepcopy(eager)
    compiled = torch.compile(model, backend=backend, fullgraph=True, dynamic=True)
    for batch in (3, 5):
        x = torch.randn(batch, 2, 4, 4, device="npu:1")
        result, expected = compiled(x), eager(x)
        torch.testing.assert_close(result, expected)
        result.sin().sum().backward()
        expected.sin().sum().backward()
    torch.testing.assert_close(model.state_dict(), eager.state_dict())
    gradients = [[p.grad for p in module.parameters()] for module in (model, eager)]
    torch.testing.assert_close(*gradients, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("backend", ["inductor", "npu", "npugraph_ex", "npugraphs"])
def test_inductor_fuses_and_keeps_devices_and_writes(backend):
    def step(x, total):
        total.add_(x.sin() * torch.arange(4, device="npu") + torch.tensor([1.0, 2, 3, 4], device="npu"))
        return total.cos(), total.cpu() + 1, x[1:]

    x, total = torch.randn(4, device="npu"), torch.zeros(4, device="npu")
    expected = step(x, expected_total := total.clone())
    metrics.reset()
    torch.testing.assert_close(torch.compile(step, backend=backend, fullgraph=True)(x, total), expected)
    torch.testing.assert_close(total, expected_total)
    assert metrics.generated_kernel_count > 0


def test_random_operators_draw_as_they_do_uncompiled():
    def noisy(x):
        return F.rrelu(F.dropout(x + torch.randn(x.shape, device="npu")), training=True)

    results = []
    for function in (noisy, torch.compile(noisy, fullgraph=True)):
        x = torch.zeros(64, device="npu", requires_grad=True)
        torch.npu.manual_seed(3)
        y = function(x)
        results.append((y, *torch.autograd.grad(y.sum(), x)))
    torch.testing.assert_close(*results)


def test_npu_operators_inside_a_graph():
    def normalise(x, running):
        total, squares = torch_npu.batch_norm_reduce(x * 2, 1e-5)
        count = torch.full((1,), x.numel() // 3, device="npu")
        mean, invstd = torch_npu.batch_norm_gather_stats_update(
            x, total[None], squares[None], *running, 0.1, 0, count
        )
        return torch_npu.npu_rms_norm(torch.batch_norm_elemt(x, None, None, mean, invstd, 0), x[0, 0])[0] + 1

    x = torch.randn(2, 3, 4, device="npu")
    running = [[torch.ones(3, device="npu") for _ in range(2)] for _ in range(2)]
    torch.testing.assert_close(
        torch.compile(normalise, fullgraph=True)(x, running[0]), normalise(x, running[1])
    )
    torch.testing.assert_close(*running)


def test_a_graph_over_two_devices():
    result = torch.compile(lambda x: x.sin().to("npu:1") + 1, fullgraph=True)(torch.zeros(2, device="npu"))
    assert result.device.index == 1 and result.tolist() == [1, 1]


def test_autocast_and_device_queries_are_traced():
    def project(x):
        with torch.autocast("npu", torch.bfloat16, enabled=torch.npu.is_available()):
            return x @ x

    assert torch.compile(project, fullgraph=True)(torch.eye(2, device="npu")).dtype == torch.bfloat16


def test_an_unknown_pytorch_falls_back_with_a_warning(monkeypatch):
    monkeypatch.setattr(torch, "__version__", type(torch.__version__)("9.0.0"))
    with pytest.warns(UserWarning, match="aot_eager"):
        assert torch.compile(lambda x: x + 1)(torch.zeros(1, device="npu")).item() == 1
