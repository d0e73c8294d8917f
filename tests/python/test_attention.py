import pytest
import torch

import torch_npu
from support import assert_rounded, assert_same_gradients, exact

QUERIES, KEYS, HEADS, SCALE = 5, 7, 4, 0.3
TRIANGLE = torch.ones(2048, 2048, dtype=torch.bool).triu(1)
TO_LAYOUT = {
    "BNSD": lambda t: t,
    "BSND": lambda t: t.transpose(1, 2),
    "BSH": lambda t: t.transpose(1, 2).flatten(2),
    "SBH": lambda t: t.permute(2, 0, 1, 3).flatten(2),
}


def inputs(key_heads=HEADS):
    shapes = [(2, HEADS, QUERIES, 8), (2, key_heads, KEYS, 8), (2, key_heads, KEYS, 8)]
    return [torch.randn(shape, device="npu", requires_grad=True) for shape in shapes]


def reference(query, key, value, hidden=None):
    key, value = (t.repeat_interleave(query.shape[-3] // t.shape[-3], -3) for t in (key, value))
    scores = query @ key.mT * SCALE
    if hidden is not None:
        scores = scores.masked_fill(hidden, -torch.inf)
    return scores.softmax(-1) @ value, scores


@pytest.mark.parametrize("key_heads", [HEADS, 2])
@pytest.mark.parametrize("layout", TO_LAYOUT)
def test_layouts(layout, key_heads):
    tensors, arrange = inputs(key_heads), TO_LAYOUT[layout]
    exacts = [exact(tensor) for tensor in tensors]
    out, maxima, sums, *_ = torch_npu.npu_fusion_attention(*map(arrange, tensors), HEADS, layout, scale=SCALE)
    expected, scores = reference(*exacts)
    assert_rounded(out, arrange(expected))
    assert_rounded(maxima, scores.amax(-1, keepdim=True).expand(-1, -1, -1, 8))
    assert_rounded((maxima + sums.log())[..., 0], scores.logsumexp(-1))
    assert_same_gradients(out, tensors, arrange(expected), exacts)


@pytest.mark.parametrize(
    ("options", "is_hidden"),
    [
        ({"sparse_mode": 0}, lambda i, j: (i + j) % 3 == 0),
        ({"sparse_mode": 1}, lambda i, j: (i + j) % 2 == 0),
        ({"sparse_mode": 2}, lambda i, j: j > i),
        ({"sparse_mode": 3}, lambda i, j: j > i + 2),
        ({"sparse_mode": 4, "pre_tockens": 1, "next_tockens": 0}, lambda i, j: (j > i + 2) | (j < i + 1)),
    ],
)
def test_masks(options, is_hidden):
    tensors, hidden = inputs(), is_hidden(torch.arange(QUERIES)[:, None], torch.arange(KEYS))
    mask = (hidden if options["sparse_mode"] < 2 else TRIANGLE).npu()
    out = torch_npu.npu_fusion_attention(*tensors, HEADS, "BNSD", atten_mask=mask, scale=SCALE, **options)[0]
    assert_rounded(out, reference(*map(exact, tensors), hidden)[0])


def test_packed_sequences_do_not_see_each_other():
    packed = torch.randn(7, HEADS, 8, device="npu")
    options = {"actual_seq_qlen": (3, 7), "actual_seq_kvlen": (3, 7), "sparse_mode": 3, "scale": SCALE}
    out = torch_npu.npu_fusion_attention(*[packed] * 3, HEADS, "TND", atten_mask=TRIANGLE.npu(), **options)[0]
    hidden = TRIANGLE[:7, :7].clone()
    hidden[3:, :3] = True
    assert_rounded(out.transpose(0, 1), reference(*[exact(packed).transpose(0, 1)] * 3, hidden)[0])


def test_dropout_keeps_the_expected_value():
    ones = torch.ones(1, 1, 256, 4, device="npu")
    out = torch_npu.npu_fusion_attention(ones, ones, ones, 1, "BNSD", keep_prob=0.5)[0]
    assert out.std() > 0.01 and out.mean().item() == pytest.approx(1, abs=0.03)


def test_the_gradients_follow_the_dropout_that_was_drawn():
    tensors = inputs(2)
    options = {"head_num": HEADS, "input_layout": "BNSD", "keep_prob": 0.75}
    out, maxima, sums, _, seed, offset, count = torch_npu.npu_fusion_attention(
        *tensors, scale=SCALE, **options
    )
    mask = torch_npu._npu_dropout_gen_mask(out, [count], 0.25, seed, offset).cpu()
    kept = (mask[:, None] >> torch.arange(8) & 1).flatten()[:count].view(2, HEADS, QUERIES, KEYS)
    query, key, value = exacts = [exact(tensor) for tensor in tensors]
    expected = (reference(query, key, value)[1].softmax(-1) * kept / 0.75) @ value.repeat_interleave(2, 1)
    assert_rounded(out, expected)

    upstream = torch.randn_like(out)
    saved = {"softmax_max": maxima, "softmax_sum": sums, "attention_in": out, "seed": seed, "offset": offset}
    by_hand = torch_npu.npu_fusion_attention_grad(*tensors, upstream, scale_value=SCALE, **saved, **options)[
        :3
    ]
    torch.testing.assert_close(by_hand, torch.autograd.grad(out, tensors, upstream))
    for gradient, wanted in zip(by_hand, torch.autograd.grad(expected, exacts, exact(upstream)), strict=True):
        assert_rounded(gradient, wanted)
    assert not torch.equal(out, torch_npu.npu_fusion_attention(*tensors, scale=SCALE, **options)[0])


def test_replays_draw_the_dropout_that_plain_calls_would():
    def attend():
        return torch_npu.npu_fusion_attention(*tensors, HEADS, "BNSD", keep_prob=0.5)[0]

    tensors, state, graph = inputs(), torch.npu.get_rng_state(), torch.npu.NPUGraph()
    plain = [attend(), attend()]
    with torch.npu.graph(graph):
        out = attend()
    torch.npu.set_rng_state(state)
    for expected in plain:
        graph.replay()
        assert torch.equal(out, expected)


def test_compiled_dropout_differs_between_calls_on_the_same_inputs():
    def attend_twice(x):
        return [torch_npu.npu_fusion_attention(x, x, x, HEADS, "BNSD", keep_prob=0.5)[0] for _ in range(2)]

    assert not torch.equal(*torch.compile(attend_twice, fullgraph=True, dynamic=True)(inputs()[0]))


def test_gradients_of_one_ring_step_use_the_whole_rings_statistics():
    query, key, value = inputs()
    exacts = [exact(tensor) for tensor in (query, key, value)]
    out, scores = reference(*exacts)
    upstream, log_sums = (
        torch.randn_like(query),
        scores.logsumexp(-1, True).float().expand(-1, -1, -1, 8).npu(),
    )
    saved = {
        "softmax_max": log_sums,
        "softmax_sum": torch.ones_like(log_sums),
        "attention_in": out.float().npu(),
    }
    _, dk, dv, *_ = torch_npu.npu_fusion_attention_grad(
        query, key[:, :, :3], value[:, :, :3], upstream, HEADS, "BNSD", scale_value=SCALE, **saved
    )
    for gradient, whole in zip((dk, dv), torch.autograd.grad(out, exacts[1:], exact(upstream)), strict=True):
        assert_rounded(gradient, whole[:, :, :3])


@pytest.mark.parametrize("softmax_layout", ["", "TND"])
def test_packed_statistics_come_by_head_unless_asked(softmax_layout):
    packed, ends = (
        torch.randn(7, HEADS, 8, device="npu"),
        {"actual_seq_qlen": [3, 7], "actual_seq_kvlen": [3, 7]},
    )
    results = torch_npu.npu_fusion_attention(
        *[packed] * 3, HEADS, "TND", scale=SCALE, softmax_layout=softmax_layout, **ends
    )
    by_head = [reference(*[part.transpose(0, 1)] * 3)[1].amax(-1) for part in exact(packed).split([3, 4])]
    assert_rounded(
        results[1][..., 0].flatten(),
        torch.cat([(part.T if softmax_layout else part).flatten() for part in by_head]),
    )
    assert results[6] == HEADS * (3 * 3 + 4 * 4)


def test_the_third_form_passes_tensors():
    packed, ends = torch.randn(7, HEADS, 8, device="npu", requires_grad=True), torch.tensor([3, 7])
    options = {
        "head_num": HEADS,
        "input_layout": "TND",
        "actual_seq_qlen": ends,
        "actual_seq_kvlen": ends,
        "keep_prob": 0.5,
    }
    out, maxima, sums, _, seed, offset = torch_npu.npu_fusion_attention_v3(*[packed] * 3, **options)
    saved = {"softmax_max": maxima, "softmax_sum": sums, "attention_in": out, "seed": seed, "offset": offset}
    gradients = torch_npu.npu_fusion_attention_grad_v3(*[packed] * 3, out, **saved, **options)
    torch.testing.assert_close(sum(gradients[:3]), torch.autograd.grad(out, packed, out)[0])


@pytest.mark.parametrize("device", ["cpu", "npu"])
def test_float64_autocast_and_broadcast_masks_are_taken(device):
    tensors, hidden = [exact(tensor).to(device) for tensor in inputs()], torch.arange(KEYS) > 4
    out = torch_npu.npu_fusion_attention(*tensors, HEADS, "BNSD", atten_mask=hidden.to(device), scale=SCALE)[
        0
    ]
    assert out.dtype == torch.float64
    assert_rounded(out, reference(*map(exact, tensors), hidden)[0])
    with torch.autocast(device, torch.bfloat16):
        mixed = tensors[0].float(), tensors[1].float(), tensors[2].bfloat16()
        assert torch_npu.npu_fusion_attention(*mixed, HEADS, "BNSD")[0].dtype == torch.bfloat16


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"padding_mask": torch.zeros(1)}, "does not support padding_mask"),
        ({"prefix": [1]}, "does not support prefix"),
        ({"sparse_mode": 5}, "does not support sparse_mode 5"),
        ({"sparse_mode": 3}, "needs an atten_mask"),
        ({"atten_mask": torch.zeros(1)}, "must be bool or uint8"),
        ({"input_layout": "BSH"}, "not BSH"),
        ({"head_num": 3}, "head_num 3"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(RuntimeError, match=message):
        torch_npu.npu_fusion_attention(*inputs(), **{"head_num": HEADS, "input_layout": "BNSD", **options})


def test_geglu():
    x = torch.randn(3, 8, device="npu")
    value, gate = exact(x).chunk(2, -1)
    assert_rounded(torch_npu.npu_geglu(x, approximate=0)[0], value * gate * (1 + (gate / 2**0.5).erf()) / 2)
    tanh_gelu = gate * (1 + ((2 / torch.pi) ** 0.5 * (gate + 0.044715 * gate**3)).tanh()) / 2
    assert_rounded(torch_npu.npu_geglu(x.cpu(), dim=-1, approximate=1)[0], value * tanh_gelu)
