import pytest
import torch
import torch.nn.functional as F

import foothill.torch
import torch_npu
from support import assert_rounded, assert_same_gradients, every_float_dtype, exact

every_device = pytest.mark.parametrize("device", ["cpu", "npu"])


def leaves_of(shapes, dtype, device="npu"):
    leaves = [torch.randn(shape).to(device, dtype).requires_grad_() for shape in shapes]
    return leaves, [exact(leaf) for leaf in leaves]


def rms_reference(x, gamma, eps=1e-6):
    rstd = (x.square().mean(tuple(range(-gamma.dim(), 0)), keepdim=True) + eps).rsqrt()
    return x * rstd * gamma, rstd


def ada_reference(x, scale, shift, weight=None, bias=None):
    scale, shift = (part if part.dim() == x.dim() else part.unsqueeze(-2) for part in (scale, shift))
    return F.layer_norm(x, x.shape[-1:], weight, bias) * (1 + scale) + shift


@every_float_dtype
@pytest.mark.parametrize("parameters", [0, 1, 2])
def test_layer_norm(parameters, dtype):
    leaves, exacts = leaves_of([(300, 3, 5, 7), *[(5, 7)] * parameters], dtype)
    absent = [None] * (2 - parameters)
    results, references = (
        torch.native_layer_norm(x.transpose(0, 1), (5, 7), *rest, *absent, 1e-5)
        for x, *rest in (leaves, exacts)
    )
    assert [result.dtype for result in results] == [dtype, torch.float32, torch.float32]
    for result, reference in zip(results, references, strict=True):
        assert_rounded(result, reference)
    assert_same_gradients(results[0], leaves, references[0], exacts)


def test_layer_norm_leaves_other_cases_to_pytorch():
    x = torch.randn(3, 4, dtype=torch.float64)
    assert torch.equal(F.layer_norm(x.npu(), [4]).cpu(), F.layer_norm(x, [4]))
    assert F.layer_norm(torch.ones(0, 4, device="npu"), [4]).shape == (0, 4)
    with pytest.raises(RuntimeError, match="normalized_shape"):
        F.layer_norm(torch.ones(3, 4, device="npu"), [5])


@every_float_dtype
@pytest.mark.parametrize("row", [(33,), (4, 33)])
def test_npu_rms_norm(row, dtype):
    leaves, exacts = leaves_of([(6, 4, 33), row], dtype)
    (result, rstd), (reference, reference_rstd) = torch_npu.npu_rms_norm(*leaves), rms_reference(*exacts)
    assert (result.dtype, rstd.dtype, rstd.requires_grad) == (dtype, torch.float32, False)
    assert_rounded(result, reference)
    assert_rounded(rstd, reference_rstd)
    assert_same_gradients(result, leaves, reference, exacts)


@pytest.mark.parametrize("norm", [lambda x: torch_npu.npu_rms_norm(x, None)[0], foothill.torch.rms_norm])
def test_rms_norm_of_cpu_tensors_without_a_weight(norm):
    leaves, exacts = leaves_of([(3, 9)], torch.float32, "cpu")
    result, reference = norm(*leaves), rms_reference(*exacts, torch.ones(9))[0]
    assert_rounded(result, reference)
    assert_same_gradients(result, leaves, reference, exacts)


@every_float_dtype
def test_npu_add_rms_norm(dtype):
    x1, x2, gamma = (torch.randn(shape).to("npu", dtype) for shape in ((5, 40), (5, 40), 40))
    result, rstd, total = torch_npu.npu_add_rms_norm(x1, x2, gamma, epsilon=0.1)
    assert_rounded(total, exact(x1) + exact(x2))
    for actual, expected in zip((result, rstd), rms_reference(exact(total), exact(gamma), 0.1), strict=True):
        assert_rounded(actual, expected)


@every_device
@every_float_dtype
@pytest.mark.parametrize(
    "shapes",
    [
        [(9, 40), (40,), (40,)],
        [(2, 9, 40), (1, 1, 40), (40,)],
        [(2, 3, 9, 40), (2, 3, 1, 40), (2, 3, 1, 40), (40,)],
        [(2, 9, 40), (2, 40), (2, 40), (40,), (40,)],
    ],
)
def test_ada_layer_norm(shapes, dtype, device):
    leaves, exacts = leaves_of(shapes, dtype, device)
    result, reference = foothill.torch.ada_layer_norm(*leaves), ada_reference(*exacts)
    assert (result.dtype, result.device.type) == (dtype, device)
    assert_rounded(result, reference)
    # The backward operator takes the mean and rstd rounded to the input's type.
    assert_same_gradients(result, leaves, reference, exacts, roundings=2)


def test_ada_layer_norm_module_replaces_layer_norm_under_autocast():
    plain, fused = torch.nn.LayerNorm(16), foothill.torch.AdaLayerNorm(16)
    torch.nn.init.normal_(plain.weight)
    fused.load_state_dict(plain.state_dict())
    x, (scale, shift) = torch.randn(2, 5, 16), torch.randn(2, 1, 32).bfloat16().chunk(2, -1)
    with torch.autocast("cpu"):
        result = fused(x, scale, shift)
    reference = plain(x) * (1 + scale.float()) + shift
    torch.testing.assert_close(result, reference)
    gradients = [torch.autograd.grad(y.sum(), m.weight) for y, m in ((result, fused), (reference, plain))]
    torch.testing.assert_close(*gradients)


def test_an_empty_batch_has_zero_gradients():
    (x, scale, shift), _ = leaves_of([(2, 0, 8), (2, 8), (2, 8)], torch.float32, "cpu")
    result = foothill.torch.ada_layer_norm(x, scale, shift)
    assert result.shape == foothill.torch.rms_norm(x).shape == x.shape
    assert torch.autograd.grad(result.sum(), scale)[0].eq(0).all()


def test_refusals():
    x = torch.randn(2, 5, 8, requires_grad=True)
    with pytest.raises(RuntimeError, match="scale"):
        foothill.torch.ada_layer_norm(x, x, x)
    with pytest.raises(RuntimeError, match="gamma"):
        torch_npu.npu_rms_norm(x.npu(), torch.ones(7).npu())
    with pytest.raises(RuntimeError, match="same device"):
        torch_npu.npu_rms_norm(x.npu(), torch.ones(8))
    for norm in (foothill.torch.rms_norm, lambda v: torch_npu.npu_rms_norm(v, None)[0]):
        with pytest.raises(NotImplementedError, match="no forward-mode derivative"):
            torch.func.jvp(norm, (x,), (x,))
    (slope,) = torch.autograd.grad(foothill.torch.rms_norm(x).sum(), x, create_graph=True)
    with pytest.raises(NotImplementedError, match="no second derivative"):
        slope.sum().backward()


@pytest.mark.parametrize(
    ("op", "shapes", "rest", "device", "differentiable"),
    [
        (torch.ops.npu.npu_rms_norm, [(3, 8), (8,)], (), "npu", True),
        (torch.ops.npu.npu_rms_norm_backward, [(3, 8), (3, 8), (8,), (3, 1)], (), "npu", False),
        (torch.ops.npu.npu_add_rms_norm, [(3, 8), (3, 8), (8,)], (), "npu", False),
        (torch.ops.foothill.rms_norm, [(3, 8), (8,)], (1e-6,), "cpu", True),
        (torch.ops.foothill.ada_layer_norm, [(2, 3, 8), (2, 8), (2, 8), (8,)], (None, 1e-5), "cpu", True),
    ],
)
def test_operators_are_well_formed(op, shapes, rest, device, differentiable):
    tensors = [torch.randn(shape, device=device, requires_grad=differentiable) for shape in shapes]
    # PyTorch's check of autograd registration knows only its own devices.
    checks = ["test_schema", "test_faketensor", "test_aot_dispatch_dynamic"]
    checks += ["test_autograd_registration"] * (device == "cpu")
    assert set(torch.library.opcheck(op, (*tensors, *rest), test_utils=checks).values()) == {"SUCCESS"}
