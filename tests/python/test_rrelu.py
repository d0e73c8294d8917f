import pytest
import torch
import torch.nn.functional as F

import foothill.torch
from support import assert_rounded, every_float_dtype, exact

aten = torch.ops.aten

FORMS = {
    "plain": lambda x, noise: aten.rrelu_with_noise(x, noise, 0.25, 0.25, True),
    "in place": lambda x, noise: aten.rrelu_with_noise_(x, noise, 0.25, 0.25, True),
    "out": lambda x, noise: aten.rrelu_with_noise.out(x, noise, 0.25, 0.25, True, out=x.new_empty(3)),
}


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("form", FORMS)
def test_strided_noise_is_written(form, compiled):
    x, buffer = torch.tensor([-4.0, 0, 2], device="npu"), torch.full((6,), 9.0, device="npu")
    call = torch.compile(FORMS[form]) if compiled else FORMS[form]
    assert call(x, buffer[::2]).tolist() == [-1, 0, 2]
    assert buffer.tolist() == [0.25, 9, 0.25, 9, 1, 9]
    assert x[0].item() == (-1 if form == "in place" else -4)


@every_float_dtype
@pytest.mark.parametrize(
    ("device", "rrelu"),
    [
        ("npu", F.rrelu),
        ("npu", lambda x, *rest: F.rrelu(x.clone(), *rest, True)),
        ("cpu", foothill.torch.rrelu),
    ],
)
def test_training_draws_uniform_slopes_and_differentiates_through_them(device, rrelu, dtype):
    x = torch.randn(200, 200).T.to(device, dtype).requires_grad_()
    result = rrelu(x, 0.25, 0.75, True)
    (slopes,) = torch.autograd.grad(result.sum(), x)
    assert_rounded(result, exact(x) * exact(slopes), roundings=2)
    drawn = exact(slopes[x < 0]).sort().values
    assert slopes[x > 0].eq(1).all()
    torch.testing.assert_close(drawn, torch.linspace(0.25, 0.75, len(drawn)).double(), rtol=0, atol=0.01)


def test_evaluation_uses_the_middle_slope_and_leaves_noise_alone():
    x, noise = torch.tensor([-4.0, 2], device="npu", requires_grad=True), torch.full((2,), 9.0, device="npu")
    result = aten.rrelu_with_noise(x, noise, 0.25, 0.75, False)
    assert (result.tolist(), noise.tolist()) == ([-2, 2], [9, 9])
    assert torch.autograd.grad(result.sum(), x)[0].tolist() == [0.5, 1]
    assert foothill.torch.rrelu(x.cpu(), 0.25, 0.75).tolist() == [-2, 2]


def test_every_call_advances_the_generator_as_on_the_card():
    generator, x = torch.Generator("npu"), torch.ones(3, device="npu")
    for training in (True, False):
        torch.rrelu(x, training=training, generator=generator)
    assert generator.get_offset() == 2 << 28


def test_the_generators_offset_is_a_position_in_one_sequence():
    def draw(offset):
        generator = torch.Generator("npu").manual_seed(5)
        generator.set_offset(offset)
        return torch.rrelu(-torch.ones(1000, device="npu"), training=True, generator=generator)

    assert torch.equal(draw(0)[12:], draw(12)[:-12])


def test_a_very_large_call_advances_the_generator_past_its_draws():
    generator, x = torch.Generator("npu"), torch.empty((1 << 28) + 1, dtype=torch.bfloat16, device="npu")
    aten.rrelu_with_noise_(x, torch.empty_like(x), 0.1, 0.3, False, generator)
    assert generator.get_offset() == (1 << 28) + 4


def test_cpu_draws_follow_their_generator():
    def draw(seed):
        return foothill.torch.rrelu(
            -torch.ones(8), training=True, generator=torch.Generator().manual_seed(seed)
        )

    assert torch.equal(draw(1), draw(1)) and not torch.equal(draw(1), draw(2))


def test_short_noise_is_refused_and_nothing_is_written():
    x, noise = -torch.ones(5, device="npu"), torch.zeros(2, device="npu")
    with pytest.raises(RuntimeError, match=r"noise.*161002"):
        aten.rrelu_with_noise_(x, noise, 0.1, 0.2, True)
    assert x.eq(-1).all() and noise.eq(0).all()


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize(
    "op",
    [
        aten.rrelu_with_noise.default,
        aten.rrelu_with_noise_.default,
        aten.rrelu_with_noise.out,
        aten.rrelu_with_noise_functional.default,
    ],
    ids=str,
)
def test_operators_are_well_formed(op, training):
    x = torch.randn(3, 4, device="npu")
    out = {"out": torch.empty_like(x)} if op is aten.rrelu_with_noise.out else {}
    results = torch.library.opcheck(op, (x, torch.zeros_like(x), 0.25, 0.25, training), out)
    assert set(results.values()) == {"SUCCESS"}
