"""Tensors large enough to reach Foothill's element-wise kernels."""

import re

import pytest
import torch
import torch.nn.functional as F

from support import FLOAT_DTYPES, assert_rounded, assert_same_gradients, every_float_dtype, exact, run_python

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


def test_these_tensors_reach_the_kernels_and_not_the_fallback():
    source = f"""
        import torch, torch_npu
        a, b = torch.randn(2, *{SHAPE}).npu()
        a.clone().add_(b).mul_(b), torch.nn.functional.leaky_relu_(a + b), (a * b).half()
        torch.nn.functional.leaky_relu(a.requires_grad_()).backward(b)
        torch.npu.synchronize()
    """
    called = set(re.findall(r"aclnn(\w+)", run_python(source, FOOTHILL_LOG=1).stderr))
    both_forms = {prefix + name for name in ("Add", "Mul", "LeakyRelu") for prefix in ("", "Inplace")}
    assert called >= both_forms | {"LeakyReluBackward", "InplaceCopy"}


@every_float_dtype
@pytest.mark.parametrize("target", FLOAT_DTYPES, ids=str)
def test_casts_round_as_pytorch_does(dtype, target):
    x = (torch.randn(SHAPE) * 1e4).to(dtype)
    x.view(-1)[:3] = torch.tensor([torch.nan, torch.inf, 1e-7])
    torch.testing.assert_close(x.npu().to(target).cpu(), x.to(target), rtol=0, atol=0, equal_nan=True)


SCALED_SUMS = {
    "add": lambda a, b: torch.add(a, b, alpha=3.3),
    "add_": lambda a, b: a.clone().add_(b, alpha=3.3),
    "add out": lambda a, b: torch.add(a, b, alpha=3.3, out=a.new_empty(0)),
    "sub": lambda a, b: torch.sub(a, b, alpha=-3.3),
    "sub_": lambda a, b: a.clone().sub_(b, alpha=-3.3),
    "sub out": lambda a, b: torch.sub(a, b, alpha=-3.3, out=a.new_empty(0)),
    "rsub": lambda a, b: torch.rsub(b, a, alpha=-3.3),
    "foreach": lambda a, b: torch._foreach_add([a], [b], alpha=3.3)[0],
}


@every_float_dtype
@pytest.mark.parametrize("name", [*SCALED_SUMS, *OPERATIONS])
def test_an_element_depends_on_neither_size_nor_layout(name, dtype):
    operation = {**OPERATIONS, **SCALED_SUMS}[name]
    a, b = torch.randn(2, 512, 256).to("npu", dtype)
    whole = operation(a, b)
    if name in SCALED_SUMS:
        assert_rounded(whole, exact(a) + 3.3 * exact(b))
    for part in (lambda x: x[0, :67], lambda x: x[:, ::2], lambda x: x[:9].T, lambda x: x[3, 5]):
        result, on_cpu = operation(part(a), part(b)), operation(part(a).cpu(), part(b).cpu())
        assert torch.equal(result, part(whole)) and result.stride() == on_cpu.stride()


def test_a_small_scaled_sum_follows_pytorchs_rules():
    x = torch.ones(4, device="npu")
    assert x.add_(x, alpha=2).tolist() == [3] * 4
    assert torch.add(x[:2, None], x, alpha=2).shape == (2, 4)
    with pytest.raises(RuntimeError, match="single memory location"):
        x[1:].add_(x[:-1], alpha=2)
    with pytest.raises(RuntimeError, match="broadcast shape"):
        x[:1].add_(torch.ones_like(x), alpha=2)
    with pytest.raises(RuntimeError, match="same device"):
        torch.add(x, x.to("npu:1"), alpha=2)


def test_pytorchs_rules_still_hold():
    x = torch.ones(SHAPE, device="npu")
    assert (x.half() + x).dtype == torch.float32 and x.add_(x).eq(2).all()
    with pytest.raises(RuntimeError, match="single memory location"):
        x.view(-1)[1:].mul_(x.view(-1)[:-1])
    with pytest.raises(RuntimeError, match="same device"):
        x + x.cpu()
