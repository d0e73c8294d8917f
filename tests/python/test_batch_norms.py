import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from torch._subclasses.fake_tensor import FakeTensorMode

import torch_npu
from support import FLOAT_DTYPES, assert_rounded, assert_same_gradients, every_float_dtype, exact

EPS = 1e-5
every_layout = pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last], ids=str)


def on_npu(values):
    return torch.tensor(values, dtype=torch.float32, device="npu")


@given(st.lists(st.integers(0, 9), min_size=2, max_size=5), st.sampled_from(FLOAT_DTYPES), st.booleans())
def test_reduce_sums_each_channel(shape, dtype, transposed):
    x = torch.rand(shape, device="npu").to(dtype)
    x = x.mT if transposed else x
    others = [dim for dim in range(x.dim()) if dim != 1]
    total, squares = torch_npu.batch_norm_reduce(x, EPS)
    assert total.dtype == squares.dtype == torch.float32 and total.is_npu
    assert_rounded(total, exact(x).sum(others))
    assert_rounded(squares, exact(x).square().sum(others))


def test_reduce_does_not_overflow_float16_or_use_eps():
    x = torch.full((1, 1, 16, 16), 300, dtype=torch.float16, device="npu")
    for eps in (EPS, 1e3):
        assert [result.item() for result in torch_npu.batch_norm_reduce(x, eps)] == [76800, 23040000]


@every_float_dtype
def test_reduce_of_fake_tensors(dtype):
    with FakeTensorMode():
        results = torch_npu.batch_norm_reduce(torch.ones(2, 5, 4, 4, dtype=dtype, device="npu"), EPS)
        with pytest.raises(RuntimeError, match="must more than 1"):
            torch_npu.batch_norm_reduce(torch.ones(3, device="npu"), EPS)
    assert [(r.shape, r.dtype, r.device.type) for r in results] == [((5,), torch.float32, "npu")] * 2


@every_layout
def test_reduce_does_not_depend_on_the_layout(layout):
    channels = torch.arange(65.0, device="npu")
    x = channels.view(1, 65, 1, 1).expand(1, 65, 100, 100).contiguous(memory_format=layout)
    assert torch.equal(torch_npu.batch_norm_reduce(x, EPS)[0], 10000 * channels)


def test_reduce_takes_the_last_dimension_of_an_nhwc_tensor():
    x = torch_npu.npu_format_cast(torch.ones(2, 3, 4, 5, device="npu"), torch_npu.Format.NHWC)
    assert torch_npu.batch_norm_reduce(x, EPS)[0].tolist() == [24] * 5


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (torch.ones(3).npu(), "must more than 1"),
        (torch.ones(()).npu(), "must more than 1"),
        (torch.ones(2, 2, dtype=torch.int32).npu(), "INT32"),
        (torch.ones(2, 2), "takes npu tensors"),
    ],
)
def test_reduce_refusals(x, message):
    with pytest.raises(RuntimeError, match=message):
        torch_npu.batch_norm_reduce(x, EPS)


@every_float_dtype
def test_reduce_is_a_well_formed_documented_operator(dtype):
    torch.library.opcheck(torch.ops.npu.batch_norm_reduce, (torch.randn(2, 3, 4, 4, dtype=dtype).npu(), EPS))
    assert "square_sum" in torch_npu.batch_norm_reduce.__doc__


@every_layout
@every_float_dtype
@pytest.mark.parametrize("training", [True, False])
def test_batch_norm(training, dtype, layout):
    x = torch.randn(4, 5, 6, 7).to("npu", dtype, memory_format=layout).requires_grad_()
    running = [torch.randn(5).npu(), torch.rand(5).npu() + 0.5]
    leaves = [x, *(torch.randn(5, device="npu", requires_grad=True) for _ in range(2))]
    exact_running, exact_leaves = [exact(t) for t in running], [exact(t) for t in leaves]
    result = F.batch_norm(x, *running, *leaves[1:], training)
    reference = F.batch_norm(exact_leaves[0], *exact_running, *exact_leaves[1:], training)
    assert result.dtype == dtype and result.is_contiguous(memory_format=layout)
    for actual, expected in zip([result, *running], [reference, *exact_running], strict=True):
        assert_rounded(actual, expected)
    assert_same_gradients(result, leaves, reference, exact_leaves)


def test_batch_norm_of_data_far_from_zero():
    x = on_npu([[9999], [10001]] * 4)
    outs = {name: torch.empty(0, device="npu") for name in ("out", "save_mean", "save_invstd")}
    out, mean, invstd = torch.ops.aten.native_batch_norm.out(
        x, None, None, None, None, True, 0.1, EPS, **outs
    )
    assert out is outs["out"] and mean.item() == 10000 and invstd.item() == pytest.approx(0.999995, abs=1e-7)
    assert out.flatten().tolist() == pytest.approx([-0.999995, 0.999995] * 4, abs=1e-7)


def test_batch_norm_has_a_second_derivative():
    def curvature(x):
        (slope,) = torch.autograd.grad(
            F.batch_norm(x, None, None, training=True).sin().sum(), x, create_graph=True
        )
        return torch.autograd.grad(slope.square().sum(), x)[0]

    x = torch.randn(6, 3, device="npu", requires_grad=True)
    assert_rounded(curvature(x), curvature(exact(x)))


@pytest.mark.parametrize("route", ["statistics", "sums"])
def test_uneven_and_empty_ranks(route):
    ranks = [on_npu(values).view(-1, 1) for values in ([1, 2, 3], [10], [])]
    counts, running = on_npu([3, 1, 0]), [on_npu([0]), on_npu([0])]
    if route == "sums":
        parts, gather = (
            [torch_npu.batch_norm_reduce(x, EPS) for x in ranks],
            torch_npu.batch_norm_gather_stats_update,
        )
    else:
        parts = [torch.batch_norm_stats(x, EPS) for x in ranks[:2]] + [(on_npu([0]), on_npu([0]))]
        gather = torch.batch_norm_gather_stats_with_counts
    mean, invstd = gather(ranks[0], *map(torch.stack, zip(*parts, strict=True)), *running, 0.5, EPS, counts)
    running_variance = 12.5 if route == "sums" else 12.5 * 4 / 3
    expected = [4, (12.5 + EPS) ** -0.5, 2, running_variance / 2]
    assert [value.item() for value in (mean, invstd, *running)] == pytest.approx(expected)


def test_gathering_sums_is_a_well_formed_operator():
    x = torch.randn(4, 3, device="npu")
    sums = [part[None] for part in torch_npu.batch_norm_reduce(x, EPS)]
    arguments = (x, *sums, x[0].clone(), x[1].abs(), 0.1, EPS, on_npu([4]))
    torch.library.opcheck(torch.ops.npu.batch_norm_gather_stats_update, arguments)


@every_layout
@every_float_dtype
def test_the_steps_of_sync_batch_norm_add_up_to_batch_norm(dtype, layout):
    x, upstream = (torch.randn(4, 5, 6, 7).to("npu", dtype, memory_format=layout) for _ in range(2))
    weight, bias = torch.randn(2, 5).npu()
    leaves = [exact(t).requires_grad_() for t in (x, weight, bias)]
    reference = F.batch_norm(leaves[0], None, None, *leaves[1:], training=True)
    expected = [reference, *torch.autograd.grad(reference, leaves, exact(upstream))]

    count = x.numel() // 5
    local = [statistic[None] for statistic in torch.batch_norm_stats(x, EPS)]
    mean, invstd = torch.batch_norm_gather_stats(x, *local, None, None, 0.1, EPS, count)
    out = torch.batch_norm_elemt(x, weight, bias, mean, invstd, EPS, out=x.new_empty(0))
    *sums, grad_weight, grad_bias = torch.batch_norm_backward_reduce(
        upstream, x, mean, invstd, weight, *[True] * 3
    )
    grad_x = torch.batch_norm_backward_elemt(upstream, x, mean, invstd, weight, *sums, on_npu([count]).int())
    for actual, wanted in zip([out, grad_x, grad_weight, grad_bias], expected, strict=True):
        assert_rounded(actual, wanted)
    only_bias = torch.batch_norm_backward_reduce(upstream, x, mean, invstd, None, False, False, True)
    assert [result is None for result in only_bias] == [True, True, True, False]
