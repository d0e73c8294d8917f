"""foothill.torch as a whole; each operator's values are tested with its family."""

import torch

import foothill.torch
from support import assert_same_gradients, exact


def test_batch_norm_reduce_is_differentiable():
    def variance(total, squares):
        return squares / 20 - (total / 20).square()

    x = torch.randn(4, 3, 5, requires_grad=True)
    exact_x = exact(x)
    result = variance(*foothill.torch.batch_norm_reduce(x))
    assert_same_gradients(result, [x], exact_x.var((0, 2), correction=0), [exact_x])


def test_every_function_compiles_into_one_graph():
    norm = foothill.torch.AdaLayerNorm(8)

    def everything(x, modulation):
        y = foothill.torch.rms_norm(norm(x, *modulation.chunk(2, -1)), norm.weight)
        y = foothill.torch.rrelu(y, 0.25, 0.25, training=True)
        values, scale = foothill.torch.dynamic_quant(x.half())
        restored = foothill.torch.dequant_bias(values.int(), torch.ones(8), scale)
        return foothill.torch.batch_norm_reduce(y * restored)[1]

    compiled = torch.compile(everything, fullgraph=True, dynamic=True)
    for batch in (2, 5):
        inputs = [torch.randn(shape, requires_grad=True) for shape in ((batch, 3, 8), (batch, 16))]
        outputs = [function(*inputs) for function in (compiled, everything)]
        torch.testing.assert_close(
            *[(y, torch.autograd.grad(y.sum(), [*inputs, norm.weight])) for y in outputs]
        )


def test_compiled_rrelu_draws_afresh_on_every_call():
    def two_draws(x):
        return [foothill.torch.rrelu(x, training=True) for _ in range(2)]

    compiled = torch.compile(two_draws, fullgraph=True)
    draws = torch.stack([draw for _ in range(2) for draw in compiled(-torch.ones(8))])
    assert len(draws.unique(dim=0)) == 4


def test_results_survive_emptying_the_cache():
    kept, _ = (foothill.torch.rms_norm(torch.full((2048, 1024), sign), eps=0) for sign in (2.0, -2.0))
    del _
    foothill.torch.empty_cache()
    assert kept.eq(1).all()
