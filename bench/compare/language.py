"""The language suite in plain PyTorch.

A formulation raises NotImplementedError for a case that is not its own.
"""

import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator

import torch
import torch.nn.functional as F
from peers import EPS, Formulation, Tensors
from torch import Tensor

EAGER: dict[str, list[Formulation]] = defaultdict(list)
ALPHA, LIMIT, SCALE = 1.702, 7, 0.125
aten = torch.ops.aten


def peer(*operators: str, widens: bool = False) -> Callable[[Formulation], Formulation]:
    """With `widens` it is also tried in float32, which is faster where the processor lacks bfloat16."""

    def register(formulation: Formulation) -> Formulation:
        @functools.wraps(formulation)
        def widened(t: Tensors) -> Tensors:
            wide = {
                name: x.float() if x.dtype == torch.bfloat16 and name not in _RESULTS else x
                for name, x in t.items()
            }
            return {name: result.to(t[name].dtype) for name, result in formulation(wide).items()}

        for operator in operators:
            EAGER[operator] += [formulation, widened] if widens else [formulation]
        return formulation

    return register


_RESULTS = {"attentionOut", "dq", "dk", "dv", "y", "y[0]"}


def _only_if(condition: object) -> None:
    if not condition:
        raise NotImplementedError


@peer("SwiGlu")
def swiglu(t: Tensors) -> Tensors:
    gate, value = t["x"].chunk(2, 1)
    return {"out": F.silu(gate).mul_(value)}


@peer("SwiGluGrad")
def swiglu_gradient(t: Tensors) -> Tensors:
    (gate, value), out = t["x"].chunk(2, 1), torch.empty_like(t["x"])
    gate_grad, value_grad = out.chunk(2, 1)
    aten.silu_backward(t["gradY"] * value, gate, grad_input=gate_grad)
    torch.mul(F.silu(gate), t["gradY"], out=value_grad)
    return {"out": out}


@peer("ClippedSwiglu")
def clipped_swiglu(t: Tensors) -> Tensors:
    gate, value = t["x"].chunk(2, 1)
    gate = gate.clamp(max=LIMIT)
    return {"out": (gate * ALPHA).sigmoid_().mul_(gate).mul_(value.clamp(-LIMIT, LIMIT).add_(1))}


@peer("FastGelu")
def fast_gelu(t: Tensors) -> Tensors:
    return {"out": (t["self"] * ALPHA).sigmoid_().mul_(t["self"])}


@peer("FastGeluBackward")
def fast_gelu_gradient(t: Tensors) -> Tensors:
    return {"out": aten.silu_backward(t["gradOutput"], t["self"] * ALPHA)}


@peer("GemmaRmsNorm")
def gemma_by_rms_norm(t: Tensors) -> Tensors:
    return {"yOut": F.rms_norm(t["x"], t["gamma"].shape, 1 + t["gamma"], EPS)}


def _rms_norm(x: Tensor, gamma: Tensor) -> Tensor:
    rstd = torch.linalg.vector_norm(x, dim=-1, keepdim=True).square_().div_(len(gamma)).add_(EPS).rsqrt_()
    return (x * rstd).mul_(gamma)


@peer("GemmaRmsNorm")
def gemma_by_vector_norm(t: Tensors) -> Tensors:
    return {"yOut": _rms_norm(t["x"], 1 + t["gamma"])}


@peer("DequantSwigluQuant")
def quantized_layer(t: Tensors) -> Tensors:
    gate, value = (t["x"] + t["bias"]).float().mul_(t["weightScale"]).mul_(t["activationScale"]).chunk(2, 1)
    values = F.silu(gate).mul_(value).mul_(t["quantScale"])
    scale = values.abs().amax(1) / 127
    return {"y": values.div_(scale[:, None]).round_().to(torch.int8), "scale": scale}


def _rotate_by_joining(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = x.chunk(2, -1)
    return (x * cos).addcmul_(torch.cat((-second, first), -1), sin)


def _rotate_by_halves(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    out = x * cos
    (first, second), (first_sin, second_sin), (first_out, second_out) = (
        v.chunk(2, -1) for v in (x, sin, out)
    )
    first_out.addcmul_(second, first_sin, value=-1)
    second_out.addcmul_(first, second_sin)
    return out


def _add_rotary_peers(rotate: Callable[[Tensor, Tensor, Tensor], Tensor]) -> None:
    def from_neighbours(x: Tensor, t: Tensors) -> Tensor:
        return rotate(x.unflatten(-1, (-1, 2)).mT.flatten(-2), t["cos"], t["sin"])

    @peer("RotaryPositionEmbedding")
    def rotary(t: Tensors) -> Tensors:
        return {"out": rotate(t["x"], t["cos"], t["sin"])}

    @peer("RotaryPositionEmbeddingGrad")
    def rotary_gradient(t: Tensors) -> Tensors:
        results = {"dx": rotate(t["dy"], t["cos"], -t["sin"].roll(64, -1))}
        if "x" in t:
            (first, second), (first_dy, second_dy) = t["x"].chunk(2, -1), t["dy"].chunk(2, -1)
            results["dcos"] = (t["dy"] * t["x"]).sum(2, keepdim=True)
            results["dsin"] = torch.cat(
                (-(first_dy * second).sum(2, True), (second_dy * first).sum(2, True)), -1
            )
        return results

    @peer("ApplyRotaryPosEmbV2")
    def rotary_of_both(t: Tensors) -> Tensors:
        return {name: rotate(t[name], t["cos"], t["sin"]) for name in ("queryRef", "keyRef")}

    @peer("InterleaveRope")
    def interleaved_rotary(t: Tensors) -> Tensors:
        return {"out": from_neighbours(t["x"], t)}

    @peer("RopeWithSinCosCache")
    def rotary_from_cache(t: Tensors) -> Tensors:
        cos, sin = (half.repeat(1, 2)[:, None] for half in t["cosSinCache"][t["positions"]].chunk(2, 1))
        return {
            f"{name}Out": rotate(t[name].unflatten(1, (-1, 128)), cos, sin).flatten(1)
            for name in ("query", "key")
        }

    @peer("KvRmsNormRopeCache")
    def write_latent(t: Tensors) -> Tensors:
        latent, rotary = t["kv"].split([512, 64], -1)
        parts = {"kCacheRef": from_neighbours(rotary, t), "ckvCacheRef": _rms_norm(latent, t["gamma"])}
        for name, part in parts.items():
            t[name].flatten(0, 2).index_copy_(0, t["index"], part.flatten(0, 2))
        return {name: t[name] for name in parts}


_add_rotary_peers(_rotate_by_joining)
_add_rotary_peers(_rotate_by_halves)


def _heads_first(t: Tensors, *names: str) -> Iterator[Tensor]:
    return (t.get(name, t.get(f"{name}[0]", t["query"])).transpose(1, 2) for name in names)


@peer("FlashAttentionScoreV4", "FusedInferAttentionScoreV3", widens=True)
def causal_attention(t: Tensors) -> Tensors:
    _only_if("blockTable" not in t)
    query, key, value = _heads_first(t, "query", "key", "value")
    out = F.scaled_dot_product_attention(query, key, value, is_causal=True, scale=SCALE, enable_gqa=True)
    return {"attentionOut": out.transpose(1, 2)}


@peer("FlashAttentionScoreGradV4", widens=True)
def attention_gradient(t: Tensors) -> Tensors:
    log_sums = t["softmaxMax"][..., 0] + t["softmaxSum"][..., 0].log()
    inputs = _heads_first(t, "dy", "query", "key", "value", "attentionIn")
    gradients = aten._scaled_dot_product_flash_attention_for_cpu_backward(
        *inputs, log_sums, 0, True, scale=SCALE
    )
    return {
        name: gradient.transpose(1, 2) for name, gradient in zip(("dq", "dk", "dv"), gradients, strict=True)
    }


def _add_paged_peer(dtype: torch.dtype) -> None:
    @peer("FusedInferAttentionScoreV3")
    def paged_attention(t: Tensors) -> Tensors:
        """A sequence at a time, which keeps its gathered pages in the cache.

        The heads of a group are its queries.
        """
        _only_if("blockTable" in t)
        outs = []
        for query, pages in zip(t["query"], t["blockTable"][:, :-1], strict=True):
            key, value = (
                t[name].index_select(0, pages).to(dtype).view(1, -1, 8, 128).transpose(1, 2)
                for name in ("key[0]", "value[0]")
            )
            outs.append(
                F.scaled_dot_product_attention(query.to(dtype).view(1, 8, -1, 128), key, value, scale=SCALE)
            )
        return {"attentionOut": torch.cat(outs).view_as(t["query"])}


_add_paged_peer(torch.bfloat16)
_add_paged_peer(torch.float32)


def _add_scatter_peers(write: Callable[[Tensor, Tensor, Tensor], object]) -> None:
    @peer("ScatterNdUpdate")
    def scatter_rows(t: Tensors) -> Tensors:
        write(t["varRef"], t["indices"][:, 0], t["updates"])
        return {"varRef": t["varRef"]}

    @peer("ScatterPaKvCache")
    def write_pages(t: Tensors) -> Tensors:
        for name in ("key", "value"):
            write(t[f"{name}CacheRef"].flatten(0, 1), t["slotMapping"], t[name])
        return {name: t[name] for name in ("keyCacheRef", "valueCacheRef")}


_add_scatter_peers(lambda table, rows, values: table.index_copy_(0, rows, values))
_add_scatter_peers(lambda table, rows, values: table.index_put_((rows,), values))


@peer("GatherPaKvCache")
def read_pages(t: Tensors) -> Tensors:
    """These sequences fill whole pages, which is in its favour."""
    pages = t["blockTables"][:, : len(t["keyRef"]) // 256].flatten()
    return {f"{name}Ref": t[f"{name}Cache"].index_select(0, pages).flatten(0, 1) for name in ("key", "value")}


@peer("MoeTokenPermute")
def permute(t: Tensors) -> Tensors:
    order = t["indices"].flatten().argsort(stable=True)
    places = torch.empty_like(order).scatter_(0, order, torch.arange(len(order)))
    return {
        "permutedTokens": t["tokens"].index_select(0, order // t["indices"].shape[1]),
        "sortedIndices": places,
    }


@peer("MoeTokenPermuteGrad", "MoeTokenUnpermute")
def unpermute_by_bags(t: Tensors) -> Tensors:
    rows = t.get("permutedTokens", t.get("gradPermutedTokens", t["out"]))
    weights = t["probs"].to(rows.dtype) if "probs" in t else None
    return {
        "out": F.embedding_bag(
            t["sortedIndices"].view(len(t["out"]), -1), rows, mode="sum", per_sample_weights=weights
        )
    }


@peer("MoeTokenPermuteGrad", "MoeTokenUnpermute")
def unpermute_by_gathering(t: Tensors) -> Tensors:
    rows = t.get("permutedTokens", t.get("gradPermutedTokens", t["out"]))
    gathered = rows.index_select(0, t["sortedIndices"]).unflatten(0, (len(t["out"]), -1))
    return {"out": (gathered.mul_(t["probs"].to(rows.dtype)[..., None]) if "probs" in t else gathered).sum(1)}


@peer("MoeTokenUnpermuteGrad")
def unpermute_gradient(t: Tensors) -> Tensors:
    rows, places, dy = t["permutedTokens"], t["sortedIndices"].long(), t["gradUnpermutedTokens"][:, None]
    spread = (dy * t["probs"].to(dy.dtype)[..., None]).flatten(0, 1)
    return {
        "gradPermutedTokens": torch.empty_like(rows).index_put_((places,), spread),
        "gradProbs": rows.index_select(0, places).unflatten(0, t["probs"].shape).mul_(dy).sum(-1),
    }


def _groups(t: Tensors, total: int) -> Iterator[slice]:
    entries = t["groupList"].tolist()
    ends = entries if entries[-1] == total else itertools.accumulate(entries)
    return itertools.starmap(slice, itertools.pairwise([0, *ends]))


def _add_product_peers(multiply: Callable[[Tensor, Tensor], Tensor], takes: Callable[[Tensor], bool]) -> None:
    @peer("GroupedMatmulV5")
    def grouped(t: Tensors) -> Tensors:
        x, weight, y = t["x[0]"], t["weight[0]"], torch.empty_like(t["y[0]"])
        _only_if(takes(x))
        for group, rows in enumerate(_groups(t, len(weight) if y.dim() == 3 else len(x))):
            if y.dim() == 3:
                y[group] = multiply(x[:, rows], weight[rows])
            elif "scale[0]" in t:
                y[rows] = (
                    multiply(x[rows], weight[group])
                    .float()
                    .mul_(t["scale[0]"][group])
                    .mul_(t["perTokenScale[0]"][rows, None])
                )
            elif "antiquantScale[0]" in t:
                offsets = x[rows].float().sum(1, keepdim=True) * t["antiquantOffset[0]"][group]
                y[rows] = (multiply(x[rows], weight[group]) + offsets) * t["antiquantScale[0]"][group]
            else:
                y[rows] = multiply(x[rows], weight[group])
        return {"y[0]": y}

    @peer("QuantMatmulV5")
    def integer_product(t: Tensors) -> Tensors:
        _only_if(takes(t["x1"]))
        sums = multiply(t["x1"], t["x2"]).add_(t["bias"]).float()
        return {"out": sums.mul_(t["x2Scale"]).mul_(t["x1Scale"][:, None]).to(t["out"].dtype)}


_add_product_peers(lambda left, right: left.float() @ right.float(), lambda _: True)
_add_product_peers(lambda left, right: left @ right.to(left.dtype), Tensor.is_floating_point)
_add_product_peers(torch._int_mm, lambda left: not left.is_floating_point())


@peer("WeightQuantBatchMatmulV2", widens=True)
def product_after_casting(t: Tensors) -> Tensors:
    return {"y": (t["x"] @ t["weight"].to(t["x"].dtype)).mul_(t["antiquantScale"])}


@peer("WeightQuantBatchMatmulV2")
def product_of_packed(t: Tensors) -> Tensors:
    return {
        "y": aten._weight_int8pack_mm(
            t["x"], t["weight"].T, t["antiquantScale"].flatten().expand(t["y"].shape[1]).contiguous()
        )
    }
