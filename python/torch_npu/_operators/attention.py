"""npu_fusion_attention, on PyTorch's attention."""

import dataclasses
import itertools

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from torch_npu._operators.registry import composite

_UNLIMITED = 2**31 - 1
_STATISTIC_COPIES = 8  # the card repeats each row's statistic to fill a vector

# How to reorder each layout, once its heads are a dimension of their own, into (B, N, S, D), and back.
_LAYOUTS = {
    "BNSD": ((0, 1, 2, 3), (0, 1, 2, 3)),
    "BSND": ((0, 2, 1, 3), (0, 2, 1, 3)),
    "BSH": ((0, 2, 1, 3), (0, 2, 1, 3)),
    "SBH": ((1, 2, 0, 3), (2, 0, 1, 3)),
}


@dataclasses.dataclass
class _Attention:
    mask: Tensor | None
    sparse_mode: int
    before: int
    after: int
    scale: float
    keep_prob: float

    def visible(self, queries: int, keys: int) -> Tensor | None:
        """Which keys each query sees. The card's masks say the opposite: which it does not."""
        if self.mask is None:
            return None
        if self.sparse_mode == 1:
            return self.mask == 0
        band = torch.ones(queries, keys, dtype=torch.bool, device=self.mask.device)
        if self.sparse_mode == 0:
            return (self.mask == 0) & band.tril(self.after).triu(-self.before)
        # In the other modes the mask is a fixed triangle, which only stands for the pattern.
        diagonal = 0 if self.sparse_mode == 2 else keys - queries
        if self.sparse_mode == 4:
            return band.tril(diagonal + self.after).triu(diagonal - self.before)
        return band.tril(diagonal)

    def __call__(self, query: Tensor, key: Tensor, value: Tensor) -> tuple[Tensor, ...]:
        """The output, and each softmax row's maximum and sum, for (B, N, S, D) inputs."""
        heads, key_heads = query.shape[1], key.shape[1]
        if heads % key_heads:
            raise RuntimeError(f"npu_fusion_attention: {heads} heads cannot share {key_heads} key heads")
        visible = self.visible(query.shape[2], key.shape[2])
        out = scaled_dot_product_attention(
            query, key, value, visible, 1 - self.keep_prob, scale=self.scale, enable_gqa=heads != key_heads
        )
        maxima, sums = [], []
        for head in range(heads):  # one at a time, to bound the memory that the scores take
            keys = key[:, head // (heads // key_heads)].detach().float()
            with torch.autocast(query.device.type, enabled=False):
                scores = query[:, head].detach().float() @ keys.mT * self.scale
            if visible is not None:
                seen = visible.expand(len(query), heads, -1, -1)[:, head]
                scores = scores.masked_fill(~seen, torch.finfo(torch.float32).min)
            maxima.append(scores.amax(-1, keepdim=True))
            sums.append((scores - maxima[-1]).exp().sum(-1, keepdim=True))
        return out, *(torch.stack(rows, 1).repeat(1, 1, 1, _STATISTIC_COPIES) for rows in (maxima, sums))


def _split_sequences(packed: Tensor, ends: list[int] | None, name: str) -> tuple[Tensor, ...]:
    lengths = [end - start for start, end in itertools.pairwise([0, *(ends or [])])]
    if not ends or ends[-1] != len(packed) or min(lengths) < 0:
        raise RuntimeError(
            f"npu_fusion_attention: {name} is {ends}, but must rise to the token count, {len(packed)}"
        )
    return packed.transpose(0, 1).unsqueeze(0).split(lengths, dim=2)


def _attend_packed(
    attend: _Attention, tensors: tuple[Tensor, ...], query_ends: list[int] | None, key_ends: list[int] | None
) -> tuple[Tensor, ...]:
    queries = _split_sequences(tensors[0], query_ends, "actual_seq_qlen")
    keys, values = (_split_sequences(tensor, key_ends, "actual_seq_kvlen") for tensor in tensors[1:])
    if len(queries) != len(keys):
        raise RuntimeError("npu_fusion_attention: actual_seq_qlen and actual_seq_kvlen differ in length")
    if attend.mask is not None and attend.sparse_mode < 2:
        raise NotImplementedError(
            "npu_fusion_attention: with layout TND, atten_mask needs sparse_mode 2, 3 or 4"
        )
    results = [
        attend(*sequence) for sequence in zip(queries, keys, values, strict=True) if sequence[0].numel()
    ]
    return tuple(torch.cat(parts, 2)[0].transpose(0, 1).contiguous() for parts in zip(*results, strict=True))


def _attend_batched(
    attend: _Attention, tensors: tuple[Tensor, ...], heads: int, layout: str
) -> tuple[Tensor, ...]:
    heads_are_merged = layout.endswith("H")
    if heads_are_merged:
        width = tensors[0].shape[-1] // heads
        query, key = (tensor.unflatten(-1, (-1, width)) for tensor in tensors[:2])
        tensors = (query, key, tensors[2].unflatten(-1, (key.shape[-2], -1)))
    inward, outward = _LAYOUTS[layout]
    out, *statistics = attend(*(tensor.permute(inward) for tensor in tensors))
    out = out.permute(outward).contiguous()
    return out.flatten(-2) if heads_are_merged else out, *statistics


def _check_shapes(tensors: tuple[Tensor, ...], heads: int, layout: str) -> None:
    if layout != "TND" and layout not in _LAYOUTS:
        raise RuntimeError(
            f"npu_fusion_attention: input_layout {layout!r} is not BSH, SBH, BSND, BNSD or TND"
        )
    for name, tensor in zip(("query", "key", "value"), tensors, strict=True):
        if tensor.dim() != len(layout):
            raise RuntimeError(f"npu_fusion_attention: {name} has shape {list(tensor.shape)}, not {layout}")
    shape = tensors[0].shape
    if heads <= 0 or (shape[layout.index("N")] != heads if "N" in layout else shape[-1] % heads):
        raise RuntimeError(
            f"npu_fusion_attention: head_num {heads} does not fit the {layout} query {list(shape)}"
        )


@composite(
    "(Tensor query, Tensor key, Tensor value, int head_num, str input_layout, Tensor? pse=None, "
    "Tensor? padding_mask=None, Tensor? atten_mask=None, float scale=1., float keep_prob=1., "
    f"int pre_tockens={_UNLIMITED}, int next_tockens={_UNLIMITED}, int inner_precise=0, int[]? prefix=None, "
    "int[]? actual_seq_qlen=None, int[]? actual_seq_kvlen=None, int sparse_mode=0, "
    "bool gen_mask_parallel=True, bool sync=False) -> (Tensor, Tensor, Tensor, Tensor, int, int, int)"
)
def npu_fusion_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    head_num: int,
    input_layout: str,
    pse: Tensor | None = None,
    padding_mask: Tensor | None = None,
    atten_mask: Tensor | None = None,
    scale: float = 1.0,
    keep_prob: float = 1.0,
    pre_tockens: int = _UNLIMITED,
    next_tockens: int = _UNLIMITED,
    inner_precise: int = 0,
    prefix: list[int] | None = None,
    actual_seq_qlen: list[int] | None = None,
    actual_seq_kvlen: list[int] | None = None,
    sparse_mode: int = 0,
    gen_mask_parallel: bool = True,
    sync: bool = False,
) -> tuple[Tensor | int, ...]:
    """`dropout(softmax(query @ key.mT * scale)) @ value`, hiding the positions where `atten_mask` is true.

    Args:
        input_layout: "BSH", "SBH", "BSND", "BNSD", or "TND" with the sequences' end offsets in
            `actual_seq_qlen` and `actual_seq_kvlen`. Keys and values may have fewer heads than the query.
        sparse_mode: 0 the mask, within `pre_tockens` and `next_tockens` of the diagonal; 1 the mask alone;
            2 causal from the top left; 3 causal from the bottom right; 4 a band from the bottom right.

    Returns:
        The output, each softmax row's maximum and sum, and four placeholders for the card's backward pass.
    """
    for name, option in (("pse", pse), ("padding_mask", padding_mask), ("prefix", prefix)):
        if option is not None:
            raise NotImplementedError(f"npu_fusion_attention: Foothill does not support {name}")
    if sparse_mode not in range(5):
        raise NotImplementedError(
            f"npu_fusion_attention: Foothill does not support sparse_mode {sparse_mode}"
        )
    if atten_mask is None and sparse_mode >= 2:
        raise RuntimeError(f"npu_fusion_attention: sparse_mode {sparse_mode} needs an atten_mask")
    if atten_mask is not None and atten_mask.dtype not in (torch.bool, torch.uint8):
        raise RuntimeError(
            f"npu_fusion_attention: atten_mask is {atten_mask.dtype}, but must be bool or uint8"
        )
    if not 0 < keep_prob <= 1:
        raise RuntimeError(f"npu_fusion_attention: keep_prob is {keep_prob}, but must be in (0, 1]")
    if input_layout != "TND" and (actual_seq_qlen or actual_seq_kvlen):
        raise NotImplementedError(
            "npu_fusion_attention: actual_seq_qlen and actual_seq_kvlen need layout TND"
        )
    tensors = (query, key, value)
    _check_shapes(tensors, head_num, input_layout)
    attend = _Attention(atten_mask, sparse_mode, pre_tockens, next_tockens, scale, keep_prob)
    if input_layout == "TND":
        results = _attend_packed(attend, tensors, actual_seq_qlen, actual_seq_kvlen)
    else:
        results = _attend_batched(attend, tensors, head_num, input_layout)
    return *results, query.new_empty(0), 0, 0, 0
