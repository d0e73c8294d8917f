"""Operators that run on PyTorch's CPU kernels."""

import copy

import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from support import assert_same_gradients, exact

OPERATIONS = {
    "matmul": lambda x: x @ x.mT,
    "convolution": lambda x: F.conv2d(x, x[:, :, :2, :2], padding=1),
    "transposed convolution": lambda x: F.conv_transpose2d(x, x[:, :, :2, :2].transpose(0, 1)),
    "pooling": lambda x: F.max_pool2d(x, 2),
    "attention": lambda x: F.scaled_dot_product_attention(x, x, x, is_causal=True),
    "group norm": lambda x: F.group_norm(x, 1),
    "sorting": lambda x: x.sort(-1).values.cumsum(-1),
    "masking": lambda x: x[x > 0],
    "many inputs": lambda x: torch.cat([*x.flatten().split(3), x.flatten()]),
    "fft": lambda x: torch.fft.rfft(x).abs(),
    "factory": lambda x: x[..., torch.tril_indices(3, 3, device=x.device)[0]],
}


@pytest.mark.parametrize("name", OPERATIONS)
def test_results_and_gradients(name):
    x = torch.randn(2, 3, 4, 6, device="npu:1", requires_grad=True)
    reference_x = exact(x)
    result, reference = OPERATIONS[name](x), OPERATIONS[name](reference_x)
    assert result.device == x.device
    torch.testing.assert_close(result.cpu(), reference.float())
    assert_same_gradients(result, [x], reference, [reference_x])


STEPS = [
    lambda t: t.transpose(0, -1),
    lambda t: t[..., ::2],
    lambda t: t.unsqueeze(1),
    lambda t: t.reshape(-1),
    lambda t: t.mul_(3),
    lambda t: t.cumsum(0),
    lambda t: torch.neg(t, out=t.new_empty(0)),
    lambda t: t.index_fill_(0, t.new_zeros(1), 7),
]


@given(st.lists(st.sampled_from(STEPS), max_size=8))
def test_any_chain_of_views_and_writes_behaves_as_on_the_cpu(steps):
    def follow(device):
        result = base = torch.arange(24, device=device).view(2, 3, 4)
        for step in steps:
            result = step(result)
        return base.tolist(), result.tolist(), result.stride(), result.storage_offset()

    assert follow("npu") == follow("cpu")


def test_writes_land_in_the_same_bytes():
    x = torch.ones(4, device="npu")
    address = x.data_ptr()
    assert torch.exp(x.log_(), out=x) is x and x.data_ptr() == address


def test_growing_a_tensor_moves_its_views_too():
    x = torch.arange(2.0, device="npu")
    view = x[1:]
    x.resize_(1000)[1] = 5
    assert x[0].item() == 0 and view.item() == 5


def test_set_replaces_the_storage():
    source, target = torch.arange(6, device="npu"), torch.zeros(1, dtype=torch.int64, device="npu")
    target.set_(source.untyped_storage(), 2, (2,), (2,)).neg_()
    assert source.tolist() == [0, 1, -2, 3, -4, 5]
    assert target.set_().numel() == 0 and target.is_npu and source.numel() == 6


def test_overlap_is_refused():
    x = torch.ones(4, device="npu")
    with pytest.raises(RuntimeError, match="single memory location"):
        x[1:].add_(x[:-1])


MIXTURES = {
    "operand": lambda here, there: here + there,
    "first operand": lambda here, there: there @ here,
    "list": lambda here, there: torch.cat([here, there]),
    "out": lambda here, there: torch.neg(here, out=there),
    "written scalar": lambda here, there: there[0, 0].add_(here[0, 0]),
    "weight": lambda here, there: F.conv1d(here, there[:, :, None]),
    "embedding index": lambda here, there: F.embedding(there.long(), here),
    "layer norm weight": lambda here, there: F.layer_norm(here, [2], there[0]),
}


@pytest.mark.parametrize("elsewhere", ["cpu", "npu:1"])
@pytest.mark.parametrize("name", MIXTURES)
def test_mixing_devices_is_refused(name, elsewhere):
    with pytest.raises(RuntimeError, match="Expected all tensors to be on the same device"):
        MIXTURES[name](torch.ones(2, 2, device="npu"), torch.ones(2, 2, device=elsewhere))


def test_scalars_indices_and_copies_may_come_from_the_cpu():
    x = torch.arange(3.0, device="npu")
    x[torch.tensor([0])] = 4
    assert (torch.tensor(2.0) * x)[torch.tensor([True, False, True])].tolist() == [8, 4]
    assert x.copy_(torch.ones(3)).to("npu:1").tolist() == [1, 1, 1]


def test_sparse_results_are_refused():
    with pytest.raises(NotImplementedError, match="sparse"):
        torch.eye(2, device="npu").to_sparse()


def test_an_operator_with_no_kernel_is_named():
    x = torch.ones(2, device="npu")
    with pytest.raises(NotImplementedError, match="_masked_scale cannot run on npu"):
        torch._masked_scale(x, x.byte(), 1.0)


def test_a_custom_cpu_operator_runs_and_keeps_its_own_tensors():
    kept = torch.ones(2)
    torch.library.define("fallback_test::lookup", "(Tensor key) -> Tensor")
    torch.library.impl("fallback_test::lookup", "cpu", lambda key: kept)
    assert torch.ops.fallback_test.lookup(torch.ones(1, device="npu")).is_npu
    assert kept.is_cpu and kept.untyped_storage().device.type == "cpu"


def test_attention_uses_the_fused_cpu_kernel():
    x = torch.randn(1, 2, 8, 4, device="npu", requires_grad=True)
    assert "FlashAttentionForCpu" in F.scaled_dot_product_attention(x, x, x).grad_fn.name()


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("kind", [nn.LSTM, nn.GRU, nn.RNN])
def test_recurrent_layers(kind, bias):
    layer = kind(3, 4, num_layers=2, bias=bias, bidirectional=True)
    reference_layer = copy.deepcopy(layer).double()
    x = torch.randn(5, 2, 3)
    result, reference = layer.npu()(x.npu())[0], reference_layer(x.double())[0]
    torch.testing.assert_close(result.cpu(), reference.float())
    assert_same_gradients(result, list(layer.parameters()), reference, list(reference_layer.parameters()))


@torch.no_grad()
def test_a_transformer_encoder_infers_with_padding():
    encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 16, batch_first=True), 2).eval()
    x, padding = torch.randn(2, 4, 8), torch.tensor([[False] * 4, [False, False, True, True]])
    reference = encoder(x, src_key_padding_mask=padding)
    result = encoder.npu()(x.npu(), src_key_padding_mask=padding.npu())
    torch.testing.assert_close(result.cpu()[~padding], reference[~padding])


@pytest.mark.parametrize("options", [{}, {"foreach": False}, {"fused": True}], ids=str)
def test_an_optimizer_follows_the_cpu(options):
    def train(device):
        weight = nn.Parameter(torch.arange(4.0, device=device))
        optimizer = torch.optim.AdamW([weight], lr=0.1, **options)
        for _ in range(3):
            optimizer.zero_grad()
            weight.sin().sum().backward()
            nn.utils.clip_grad_norm_([weight], 1.0)
            optimizer.step()
        return weight.cpu()

    torch.testing.assert_close(train("npu"), train("cpu"))
