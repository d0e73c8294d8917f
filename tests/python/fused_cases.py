"""One small call of each language-model operator, beside its meaning in float64.

A case takes `new(*shape)`, which makes random floats, and returns the operator's arguments and a function of
them.
"""

import dataclasses
import math

import torch
import torch.nn.functional as F

import torch_npu

CASES = {}
TRIANGLE = torch.ones(2048, 2048, dtype=torch.bool).triu(1)


@dataclasses.dataclass
class Call:
    args: tuple
    reference: object  # takes the arguments, and gives the leading results, or what `written` names
    kwargs: dict = dataclasses.field(default_factory=dict)
    differentiable: tuple = ()  # positions among args
    written: tuple = ()


def case(operator):
    def register(function):
        CASES[function.__name__] = (
            getattr(torch_npu, operator) if isinstance(operator, str) else operator,
            function,
        )
        return function

    return register


def integers(limit, *shape, dtype=torch.int32, lowest=0):
    return torch.randint(lowest, limit, shape, dtype=dtype)


def int8(*shape):
    return integers(128, *shape, dtype=torch.int8, lowest=-128)


def pack(values):
    words = ((values.long() & 15).unflatten(-1, (-1, 8)) << torch.arange(0, 32, 4)).sum(-1)
    return words.int()


def swiglu(x, dim=-1):
    gate, value = x.chunk(2, dim)
    return F.silu(gate) * value


def rope(x, cos, sin, mode="half"):
    if mode == "half":
        return x * cos + torch.cat((-x.chunk(2, -1)[1], x.chunk(2, -1)[0]), -1) * sin
    return x * cos + torch.stack((-x[..., 1::2], x[..., ::2]), -1).flatten(-2) * sin


def interleaved_rope(x, cos, sin):
    return rope(torch.cat((x[..., ::2], x[..., 1::2]), -1), cos, sin)


def rms_norm(x, gain, epsilon):
    return x * (x.square().mean(-1, keepdim=True) + epsilon).rsqrt() * gain


def softmax(scores, sinks):
    if sinks is None:
        return scores.softmax(-1)
    return torch.cat((scores, sinks[:, None, None].expand(*scores.shape[:-1], 1)), -1).softmax(-1)[..., :-1]


def attention(query, key, value, scale, bias=0, sinks=None, is_causal=False):
    """Of (..., heads, tokens, width)."""
    key, value = (t.repeat_interleave(query.shape[-3] // t.shape[-3], -3) for t in (key, value))
    scores = query @ key.mT * scale + bias
    if is_causal:
        scores = scores.masked_fill(
            TRIANGLE[key.shape[-2] - query.shape[-2] : key.shape[-2], : key.shape[-2]], -math.inf
        )
    return softmax(scores, sinks) @ value


def dynamic_quant(values):
    scale = values.abs().amax(-1) / 127
    return values / scale[..., None], scale


@case("npu_swiglu")
def swiglu_along_rows(new):
    return Call((new(6, 5), 0), swiglu, differentiable=(0,))


@case("npu_clipped_swiglu")
def clipped_swiglu(new):
    def reference(x, limit, alpha):
        gate = x[:, ::2].clamp(max=limit)
        return gate * (alpha * gate).sigmoid() * (x[:, 1::2].clamp(-limit, limit) + 1)

    return Call((new(3, 20),), reference, {"limit": 0.5, "alpha": 2.0})


@case("npu_fast_gelu")
def fast_gelu(new):
    return Call((new(3, 9),), lambda x: x * (1.702 * x).sigmoid(), differentiable=(0,))


@case("npu_rms_norm")
def plain_rms_norm(new):
    return Call((new(3, 9), new(9), 0.1), rms_norm, differentiable=(0, 1))


@case("npu_gemma_rms_norm")
def gemma_rms_norm(new):
    return Call((new(3, 9), new(9), 0.1), lambda x, gamma, epsilon: rms_norm(x, 1 + gamma, epsilon))


@case("npu_rotary_mul")
def rotary_of_halves(new):
    return Call((new(2, 3, 4, 10), new(1, 3, 1, 10), new(1, 3, 1, 10)), rope, differentiable=(0, 1, 2))


@case("npu_rotary_mul")
def rotary_of_neighbours(new):
    return Call((new(3, 4, 10), new(3, 1, 10), new(3, 1, 10), "interleave"), rope, differentiable=(0,))


@case("npu_apply_rotary_pos_emb")
def rotary_in_place(new):
    arguments = new(5, 4, 64), new(5, 2, 64), new(5, 1, 64), new(5, 1, 64), "TND"
    return Call(
        arguments,
        lambda query, key, cos, sin, _: (rope(query, cos, sin), rope(key, cos, sin)),
        written=(0, 1),
    )


@case("npu_interleave_rope")
def rotary_from_neighbours(new):
    return Call((new(2, 3, 5, 64), new(2, 1, 5, 64), new(2, 1, 5, 64)), interleaved_rope)


@case("npu_mrope")
def rotary_in_sections(new):
    def reference(positions, query, key, cache, size, mrope_section, rotary_mode):
        axes = torch.arange(3).repeat_interleave(torch.tensor(mrope_section))
        cos, sin = (
            half[positions[axes].T, torch.arange(4)].repeat_interleave(2, 1)[:, None]
            for half in cache.chunk(2, 1)
        )
        heads = (x.unflatten(1, (-1, size)) for x in (query, key))
        return tuple(
            torch.cat((rope(x[..., :8], cos, sin, rotary_mode), x[..., 8:]), -1).flatten(1) for x in heads
        )

    arguments = integers(20, 3, 5, dtype=torch.int64), new(5, 36), new(5, 12), new(20, 8), 12
    return Call(arguments, reference, {"mrope_section": [2, 1, 1], "rotary_mode": "interleaved"})


def order_of(experts):
    return experts.flatten().argsort(stable=True)


@case("npu_moe_token_permute")
def permute(new):
    def reference(tokens, experts, kept):
        return tokens[order_of(experts)[:kept] // 3], order_of(experts).argsort()

    return Call((new(5, 6), integers(4, 5, 3), 13), reference, differentiable=(0,))


@case("npu_moe_token_unpermute")
def unpermute(new):
    def reference(rows, places, probs):
        return (rows[places].view(5, 3, -1) * probs[..., None]).sum(1)

    return Call((new(15, 6), torch.randperm(15).int(), new(5, 3).float()), reference, differentiable=(0, 2))


@case("npu_moe_gating_top_k_softmax")
def softmax_gate(new):
    def reference(x, finished, k):
        weights, experts = x.softmax(1).sort(descending=True, stable=True)
        return weights[:, :k], experts[:, :k].masked_fill(finished[:, None], 6), torch.arange(8).view(k, 4).T

    return Call((new(4, 6).round(), torch.tensor([False, True, False, False]), 2), reference)


@case("npu_moe_gating_top_k")
def grouped_gate(new):
    def reference(x, k, bias, routed_scaling_factor, **_):
        chosen = []
        for scores in (x.sigmoid() + bias).tolist():
            groups = sorted(range(4), key=lambda group: -sum(sorted(scores[3 * group : 3 * group + 3])[1:]))[
                :2
            ]
            chosen.append(sorted((e for e in range(12) if e // 3 in groups), key=lambda e: -scores[e])[:k])
        weights = x.sigmoid().gather(1, experts := torch.tensor(chosen))
        return F.normalize(weights, p=1) * routed_scaling_factor, experts, x.sigmoid()

    modes = {"k_group": 2, "group_count": 4, "group_select_mode": 1, "norm_type": 1, "out_flag": True}
    return Call(
        (new(5, 12), 3),
        reference,
        {"bias": new(12), "routed_scaling_factor": 2.5, **modes},
        differentiable=(0,),
    )


EXPERTS = torch.tensor([[3, 1], [0, 3], [3, 4], [1, 3]], dtype=torch.int32)


@case("npu_moe_init_routing_v2")
def routing_of_some_experts(new):
    def reference(x, *_, **__):
        places = [2, 0, -1, 3, 4, -1, 1, 5]
        return (
            x[[0, 3, 0, 1, 2, 3]],
            torch.tensor(places),
            torch.tensor([[1, 2], [3, 4], [0, 0], [0, 0], [0, 0]]),
        )

    counts = {"expert_tokens_num_flag": True, "expert_tokens_num_type": 2}
    return Call(
        (new(4, 6), EXPERTS),
        reference,
        {"expert_num": 5, "active_expert_range": [1, 4], "active_num": 6, **counts},
    )


@case("npu_moe_init_routing_v2")
def routing_with_a_capacity(new):
    def reference(x, *_, **__):
        rows = torch.cat((x, x.new_zeros(1, 6)))[torch.tensor([[1, 4], [0, 3], [4, 4], [0, 1], [2, 4]])]
        return rows, torch.tensor([6, 2, 0, 7, -1, 8, 3, -1]), torch.tensor([1, 2, 0, 4, 1])

    counts = {"expert_tokens_num_flag": True, "expert_tokens_num_type": 1}
    return Call(
        (new(4, 6), EXPERTS), reference, {"expert_num": 5, "drop_pad_mode": 1, "expert_capacity": 2, **counts}
    )


@case("npu_moe_init_routing_v2")
def routing_with_quantisation(new):
    def reference(x, experts, scale, **_):
        order = order_of(experts)
        rows, scales = dynamic_quant(x[order // 2] * scale[experts.flatten()[order]])
        return rows, order, torch.tensor([1, 3, 3, 7, 8]), scales

    options = {"expert_num": 5, "quant_mode": 1, "row_idx_type": 1, "expert_tokens_num_flag": True}
    return Call((new(4, 6), EXPERTS), reference, {"scale": new(5, 6).float(), **options})


@case("npu_moe_init_routing")
def older_routing(new):
    def reference(x, row_idx, experts, _):
        sources = row_idx.flatten()[order_of(experts)]
        return x[sources[:6] % 4], sources.argsort(), experts.flatten().sort().values

    return Call((new(4, 6), torch.arange(8, dtype=torch.int32).view(2, 4).T, EXPERTS, 3), reference)


@case("npu_moe_compute_expert_tokens")
def ends_of_experts(new):
    return Call((EXPERTS.flatten().sort().values, 4), lambda *_: torch.tensor([1, 3, 3, 7]))


@case("npu_moe_finalize_routing")
def finalize_choice_by_choice(new):
    def reference(rows, skip1, skip2, bias, scales, places, experts):
        return skip1 + skip2 + ((rows[places.view(2, 4).T] + bias[experts]) * scales[..., None]).sum(1)

    return Call(
        (new(8, 6), new(4, 6), new(4, 6), new(5, 6), new(4, 2), torch.randperm(8).int(), EXPERTS), reference
    )


@case("npu_moe_finalize_routing")
def finalize_with_drops(new):
    def reference(rows, *_):
        return (torch.cat((rows.flatten(0, 1), rows.new_zeros(1, 6)))[places.view(3, 2)]).sum(1)

    places = torch.tensor([3, -1, 0, 1, -1, -1], dtype=torch.int32)
    return Call((new(2, 2, 6), None, None, None, None, places, None, 3, 2), reference)


def grouped(x, weight, sizes):
    return torch.cat([rows @ matrix for rows, matrix in zip(x.split(sizes), weight, strict=True)])


BY_ROWS = {"group_list": torch.tensor([2, 0, 5]), "group_list_type": 1, "group_type": 0, "split_item": 2}


@case("npu_grouped_matmul")
def groups_of_rows(new):
    return Call(
        ([new(7, 8)], [new(3, 5, 8).mT]), lambda x, weight, **_: grouped(x[0], weight[0], [2, 0, 5]), BY_ROWS
    )


@case("npu_grouped_matmul")
def groups_of_the_inner_dimension(new):
    def reference(x, weight, **_):
        return torch.stack(
            [a @ b for a, b in zip(x[0].split([2, 0, 5], 1), weight[0].split([2, 0, 5]), strict=True)]
        )

    return Call(([new(7, 4).T], [new(7, 5)]), reference, BY_ROWS | {"group_type": 2})


@case("npu_grouped_matmul")
def separate_products(new):
    arguments = [new(2, 3, 4), new(5, 6)], [new(4, 7), new(6, 2)]
    return Call(arguments, lambda x, weight, **_: tuple(map(torch.matmul, x, weight)), {"group_type": -1})


@case("npu_grouped_matmul")
def groups_of_int8(new):
    def reference(x, weight, scale, per_token_scale, **_):
        return grouped(x[0].double(), weight[0] * scale[0][:, None], [2, 0, 5]) * per_token_scale[0][:, None]

    scales = {
        "scale": [new(3, 5).float() / 999],
        "per_token_scale": [new(7).float()],
        "output_dtype": torch.float16,
    }
    return Call(([int8(7, 8)], [int8(3, 8, 5)]), reference, BY_ROWS | scales)


@case("npu_grouped_matmul")
def groups_of_int4_weights(new):
    def reference(x, _, antiquant_scale, antiquant_offset, **__):
        scale, offset = (runs[0].repeat_interleave(32, 1) for runs in (antiquant_scale, antiquant_offset))
        return grouped(x[0], (values + offset) * scale, [2, 0, 5])

    values = integers(8, 3, 64, 16, lowest=-8)
    return Call(
        ([new(7, 64)], [pack(values)]),
        reference,
        BY_ROWS | {"antiquant_scale": [new(3, 2, 16)], "antiquant_offset": [new(3, 2, 16)]},
    )


@case(torch_npu.npu_grouped_matmul.List)
def groups_from_a_list(new):
    arguments = [new(7, 8)], [new(8, 3), new(8, 5)]
    return Call(
        arguments, lambda x, weight, **_: (x[0][:2] @ weight[0], x[0][2:] @ weight[1]), {"group_list": [2, 7]}
    )


@case("npu_quant_matmul")
def int8_product_per_token(new):
    def reference(x, weight, scale, pertoken_scale, bias, **_):
        return x.double() @ weight.double() * scale * pertoken_scale[:, None] + bias

    options = {"pertoken_scale": new(3).float(), "bias": new(5).float(), "output_dtype": torch.bfloat16}
    return Call((int8(2, 3, 40), int8(5, 40).T, new(5).float() / 999), reference, options)


@case("npu_quant_matmul")
def int8_product_with_a_cut_scale(new):
    def reference(x, weight, scale, offset, bias):
        return ((x.double() @ weight.double() + bias) * 2**-9 + offset.round()).clamp(-128, 127)

    return Call(
        (int8(3, 40), int8(40, 5), torch.tensor([2**-9 + 0.9 * 2**-19])),
        reference,
        {"offset": torch.tensor([-2.7]), "bias": integers(999, 5)},
    )


@case("npu_quant_matmul")
def int4_product(new):
    x, weight = integers(8, 3, 32, lowest=-8), integers(8, 5, 32, lowest=-8)
    return Call(
        (pack(x), pack(weight).T, torch.ones(1)), lambda *_, **__: x @ weight.T, {"output_dtype": torch.int32}
    )


@case("npu_weight_quant_batchmatmul")
def product_with_int4_weights(new):
    def reference(x, _, scale, offset, **__):
        return x @ ((values.T + offset.repeat_interleave(32, 0)) * scale.repeat_interleave(32, 0))

    values = integers(8, 5, 64, lowest=-8)
    return Call((new(3, 64), pack(values).T, new(2, 5), new(2, 5)), reference, {"antiquant_group_size": 32})


@case("npu_transpose_batchmatmul")
def permuted_product(new):
    return Call(
        (new(5, 3, 8), new(3, 8, 4)),
        lambda x, weight, **_: torch.einsum("mbk,bkn->mbn", x, weight),
        {"perm_x1": [1, 0, 2]},
    )


@case("npu_fusion_attention")
def attention_with_a_bias_and_sinks(new):
    def reference(query, key, value, _heads, _layout, pse, *rest):
        return attention(query, key, value, 0.3, pse * 0.3, rest[-1], is_causal=True)

    defaults = 1.0, 2**31 - 1, 2**31 - 1, 0, None, None, None
    arguments = (
        new(2, 4, 5, 8),
        new(2, 2, 7, 8),
        new(2, 2, 7, 6),
        4,
        "bnsd",
        new(1, 4, 1, 7),
        None,
        TRIANGLE,
        0.3,
        *defaults,
        3,
        True,
        False,
        "",
        new(4).float(),
    )
    return Call(arguments, reference, differentiable=(0, 1, 2, 5, 20))


@case("npu_fusion_attention")
def packed_attention_with_padding(new):
    def reference(*arguments, **_):
        parts = zip(*(t.transpose(0, 1).split([3, 4, 2], 1)[:2] for t in arguments[:3]), strict=True)
        return F.pad(torch.cat([attention(*part, 1) for part in parts], 1), (0, 0, 0, 2)).transpose(0, 1)

    ends = {"actual_seq_qlen": [3, 7, 0], "actual_seq_kvlen": [3, 7, 0]}
    return Call(
        (new(9, 2, 8), new(9, 1, 8), new(9, 1, 8), 2, "TND"), reference, ends, differentiable=(0, 1, 2)
    )


TABLE = torch.tensor([[4, 0, 2], [1, 3, 3]], dtype=torch.int32)


def from_pages(cache, sequence, length):
    """(heads, tokens, width), from (blocks, block size, heads, width)."""
    return cache[TABLE[sequence]].flatten(0, 1)[:length].transpose(0, 1)


@case("npu_fused_infer_attention_score")
def paged_inference(new):
    def reference(query, key, value, **_):
        caches = [cache.unflatten(2, (2, 8)) for cache in (key, value)]
        parts = zip(query.transpose(0, 1).split([3, 1], 1), (11, 5), strict=True)
        outs = [
            attention(part, *(from_pages(cache, i, length) for cache in caches), 0.3, is_causal=True)
            for i, (part, length) in enumerate(parts)
        ]
        return torch.cat(outs, 1).transpose(0, 1)

    options = {
        "actual_seq_lengths": [3, 4],
        "actual_seq_lengths_kv": [11, 5],
        "block_table": TABLE,
        "block_size": 4,
    }
    options |= {
        "num_heads": 4,
        "num_key_value_heads": 2,
        "input_layout": "TND",
        "scale": 0.3,
        "sparse_mode": 3,
    }
    return Call(
        (new(4, 4, 8), new(5, 4, 16), new(5, 4, 16)), reference, {"atten_mask": TRIANGLE.char(), **options}
    )


@case("npu_fused_infer_attention_score_v2")
def latent_inference_with_sinks(new):
    def reference(query, key, value, query_rope, key_rope, learnable_sink, **_):
        scores = torch.cat((query, query_rope), -1) @ torch.cat((key, key_rope), -1).mT * 0.2
        sinks = learnable_sink[:, None, None].expand(2, -1, 1, 1)
        return (softmax(scores, learnable_sink) @ value).transpose(0, 1), torch.cat(
            (scores, sinks), -1
        ).logsumexp(-1, True)

    options = {
        "query_rope": new(2, 4, 1, 4),
        "key_rope": new(2, 1, 6, 4),
        "learnable_sink": new(4),
        "softmax_scale": 0.2,
    }
    options |= {
        "num_query_heads": 4,
        "num_key_value_heads": 1,
        "input_layout": "BNSD_NBSD",
        "return_softmax_lse": True,
    }
    return Call((new(2, 4, 1, 8), new(2, 1, 6, 8), new(2, 1, 6, 8)), reference, options)


@case("npu_prompt_flash_attention")
def prompt_attention(new):
    def reference(*tensors, pse_shift, **_):
        return (
            attention(*(t.unflatten(2, (2, -1)).transpose(1, 2) for t in tensors), 0.3, pse_shift)
            .transpose(1, 2)
            .flatten(2)
        )

    return Call(
        (new(2, 5, 16), new(2, 7, 16), new(2, 7, 16)),
        reference,
        {"pse_shift": new(1, 2, 5, 7), "num_heads": 2, "scale_value": 0.3},
    )


class OnHost:
    """An argument that stays on the CPU."""

    def __init__(self, tensor):
        self.tensor = tensor


@case("_npu_paged_attention")
def decoding(new):
    def reference(query, keys, values, *_):
        outs = [
            attention(query[i, :, None], from_pages(keys, i, length), from_pages(values, i, length), 0.3)
            for i, length in enumerate((11, 5))
        ]
        return torch.stack(outs)[:, :, 0]

    lengths = OnHost(torch.tensor([11, 5], dtype=torch.int32))
    return Call(
        (new(2, 4, 8), new(5, 4, 2, 8), new(5, 4, 2, 8), 2, 4, 0.3, TABLE, lengths, new(2, 4, 8)),
        reference,
        written=(8,),
    )


def scattered(table, indices, updates):
    return table.index_put(tuple(indices.long().T), updates)


@case("npu_scatter_nd_update_")
def scatter_in_place(new):
    return Call((new(6, 4), torch.tensor([[5], [0]]), new(2, 4)), scattered, written=(0,))


@case("npu_scatter_nd_update")
def scatter_on_a_copy(new):
    return Call(
        (new(3, 2, 4).transpose(0, 1), torch.tensor([[1, 2], [0, 1]], dtype=torch.int32), new(2, 4)),
        scattered,
    )


SLOTS = torch.tensor([9, -1, 2], dtype=torch.int32)


def with_tokens(cache, tokens):
    """Into (blocks, block size, ...)."""
    slots = cache.flatten(0, 1)
    return slots.index_put((SLOTS[::2].long(),), tokens[::2].reshape(2, *slots.shape[1:])).view(cache.shape)


@case("npu_scatter_pa_kv_cache")
def write_tiled_pages(new):
    def reference(key, value, key_cache, value_cache, _):
        return tuple(
            with_tokens(cache.transpose(1, 2), tokens).transpose(1, 2)
            for cache, tokens in ((key_cache, key), (value_cache, value))
        )

    return Call(
        (new(3, 2, 16), new(3, 2, 8), new(3, 2, 4, 16), new(3, 1, 4, 16), SLOTS), reference, written=(2, 3)
    )


@case("_npu_reshape_and_cache")
def write_pages(new):
    def reference(key, value, key_cache, value_cache, _):
        return with_tokens(key_cache, key), with_tokens(value_cache, value)

    return Call(
        (new(3, 2, 8), new(3, 2, 8), new(3, 4, 2, 8), new(3, 4, 2, 8), SLOTS), reference, written=(2, 3)
    )


@case("npu_gather_pa_kv_cache")
def read_pages(new):
    def reference(*arguments):
        return tuple(
            torch.cat((from_pages(cache, 0, 9), from_pages(cache, 1, 2)), 1).transpose(0, 1)
            for cache in arguments[:2]
        )

    lengths = torch.tensor([9, 2], dtype=torch.int32)
    return Call(
        (new(5, 4, 2, 8), new(5, 4, 2, 8), TABLE, lengths, new(11, 2, 8), new(11, 2, 8)),
        reference,
        written=(4, 5),
    )


@case("npu_kv_rmsnorm_rope_cache")
def write_latent_pages(new):
    def reference(kv, gamma, cos, sin, _, rotary_cache, latent_cache, **__):
        rotary, latent = interleaved_rope(kv[..., 512:], cos, sin), rms_norm(kv[..., :512], gamma, 1e-5)
        return with_tokens(rotary_cache, rotary), with_tokens(latent_cache, latent), rotary, latent

    arguments = (
        new(3, 1, 1, 576),
        new(512),
        new(3, 1, 1, 64),
        new(3, 1, 1, 64),
        SLOTS.long(),
        new(3, 4, 1, 64),
        new(3, 4, 1, 512),
    )
    return Call(arguments, reference, {"cache_mode": "PA", "is_output_kv": True})


@case("npu_top_k_top_p")
def top_k_then_top_p(new):
    shares = torch.tensor([[0.1, 0.4, 0.2, 0.3], [0.25, 0.25, 0.4, 0.1], [0.1, 0.2, 0.3, 0.4]])
    kept = torch.tensor([[0, 1, 0, 1], [1, 1, 1, 0], [0, 0, 0, 1]], dtype=torch.bool)
    arguments = (
        shares.log().to(new(1)),
        torch.tensor([0.7, 1, 0]).to(new(1)),
        torch.tensor([3, 2, 4], dtype=torch.int32),
    )
    return Call(arguments, lambda logits, *_: logits.masked_fill(~kept, -math.inf))


@case("npu_quantize")
def quantize_by_dividing(new):
    return Call(
        (new(3, 4, 5), new(4).float() / 99, integers(9, 4), torch.quint8),
        lambda x, scale, zero, _: (x / scale[:, None] + zero[:, None]).clamp(0, 255),
    )


@case("npu_quantize")
def quantize_to_int4(new):
    return Call(
        (new(3, 16), new(16) * 4, None, torch.quint4x2, 1, False),
        lambda x, scale, *_: pack((x * scale).round().clamp(-8, 7)),
    )


@case("npu_convert_weight_to_int4pack")
def pack_weights(new):
    return Call((integers(8, 2, 3, 16, lowest=-8),), pack)


@case("npu_dequant_swiglu_quant")
def quantised_layer(new):
    def reference(x, weight_scale, activation_scale, quant_scale, group_index, **_):
        groups = torch.arange(2).repeat_interleave(group_index)
        return dynamic_quant(
            swiglu(x * weight_scale[groups] * activation_scale[:, None]) * quant_scale[groups]
        )

    scales = {
        "weight_scale": new(2, 12).float() / 99,
        "activation_scale": new(5).float(),
        "quant_scale": new(2, 6).float(),
    }
    return Call(
        (integers(99, 5, 12),),
        reference,
        {"group_index": torch.tensor([2, 3]), "activate_left": True, "quant_mode": 1, **scales},
    )
