"""Tensors large enough to reach Foothill's element-wise kernels."""

import pytest
import torch
import torch.nn.functional as F

from support import FLOAT_DTYPES, assert_rounded, assert_same_gradients, every_float_dtype, exact

SHAPE = (4, 8, 50, 50)
OPERATIONS = {
    "add": lambda a, b: torch.add(a, b, alpha=0.5),
    "add_": lambda a, b: a.clone().add_(b),
    "mul": torch.mul,
    "mul_": lambda a, b: a.clone().mul_(b),
    "leaky_relu": lambda a, b: F.leaky_relu(a, 0.2),
    "leaky_relu_": lambda a, b: F.leaky_relu_(a.clone(), 0.2),
}


@every_float_dtype
@pytest.mark.parametrize(
    ("layout", "other_shape"),
    [(torch.contiguous_format, SHAPE), (torch.contiguous_format, (8, 1, 1)), (torch.channels_last, SHAPE)],
    ids=str,
)
@pytest.mark.parametrize("name", OPERATIONS)
def test_results_layouts_and_gradients(name, layout, other_shape, dtype):
    a, b = (torch.randn(shape).to("npu", dtype, memory_format=layout) for shape in (SHAPE, other_shape))
    exact_a = exact(a.requires_grad_())
    result, reference = OPERATIONS[name](a, b), OPERATIONS[name](exact_a, exact(b))
    assert (result.dtype, result.stride()) == (dtype, reference.stride())
    assert_rounded(result, reference)
    assert_same_gradients(result, [a], reference, [exact_a])


@every_float_dtype
@pytest.mark.parametrize("target", FLOAT_DTYPES, ids=str)
def test_casts_round_as_pytorch_does(dtype, target):
    x = (torch.randn(SHAPE) * 1e4).to(dtype)
    x.view(-1)[:3] = torch.tensor([torch.nan, torch.inf, 1e-7])
    torch.testing.assert_close(x.npu().to(target).cpu(), x.to(target), rtol=0, atol=0, equal_nan=True)


def test_pytorchs_rules_still_hold():
    x = torch.ones(SHAPE, device="npu")
    assert (x.half() + x).dtype == torch.float32 and x.add_(x).eq(2).all()
    with pytest.raises(RuntimeError, match="single memory location"):
        x.view(-1)[1:].mul_(x.view(-1)[:-1])
    with pytest.raises(RuntimeError, match="same device"):
        x + x.cpu()
