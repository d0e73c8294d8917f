import copy

import pytest
import torch


@pytest.mark.filterwarnings("error")
def test_graphed_modules_and_functions_train_like_float64():
    torch.manual_seed(0)
    plain = torch.nn.Sequential(torch.nn.Linear(4, 6), torch.nn.LayerNorm(6)).double()
    calls = []

    def loss(y, labels):
        calls.append(y.device.type)
        return {"loss": (y - labels["target"]).square().mean(), "largest": y.argmax()}

    def sample(columns):
        return torch.zeros(5, columns, device="npu")

    module, graphed_loss = torch.npu.make_graphed_callables(
        (copy.deepcopy(plain).float().npu(), loss),
        ((sample(4),), (sample(6).requires_grad_(), {"target": sample(6)})),
        num_warmup_iters=2,
    )
    optimizer = torch.optim.SGD([*plain.parameters(), *module.parameters()], lr=0.1)
    for _ in range(3):
        x, target = torch.randn(5, 4), torch.randn(5, 6)
        expected = loss(plain(x.double()), {"target": target.double()})
        result = graphed_loss(module(x.npu()), {"target": target.npu()})
        optimizer.zero_grad()
        expected["loss"].backward()
        result["loss"].backward()
        optimizer.step()
        assert result["largest"].item() == expected["largest"].item()
    assert calls.count("npu") == 3
    for got, wanted in zip(module.parameters(), plain.parameters(), strict=True):
        torch.testing.assert_close(got.cpu(), wanted.float())


def test_a_result_is_overwritten_and_the_other_mode_runs_eagerly():
    module = torch.npu.make_graphed_callables(torch.nn.ReLU(), (torch.zeros(1, device="npu"),))
    first, second = (module(torch.full((1,), value, device="npu")) for value in (1.0, 2.0))
    assert first.item() == second.item() == 2
    assert module.eval()(torch.ones(3, device="npu")).tolist() == [1, 1, 1]


def test_what_cannot_be_graphed_is_refused():
    x, hooked = torch.zeros(1, device="npu"), torch.nn.ReLU()
    hooked.register_forward_hook(print)
    with pytest.raises(RuntimeError, match="has hooks"):
        torch.npu.make_graphed_callables(hooked, (x,))
    with pytest.raises(TypeError, match="only tensors"):
        torch.npu.make_graphed_callables(torch.add, (x, 1))
    with torch.autocast("npu"), pytest.raises(RuntimeError, match="cache_enabled=False"):
        torch.npu.make_graphed_callables(torch.neg, (x,))
    with pytest.raises(TypeError, match="with 2 tensors, not 1"):
        torch.npu.make_graphed_callables(torch.add, (x, x))(x)
