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


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pse": torch.zeros(1)}, "does not support pse"),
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
