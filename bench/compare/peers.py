"""Operators in PyTorch that take more than an expression, in every formulation that might be fastest.

A formulation takes the case's tensors by name and returns outputs by name. The constants match tests/cases.
"""

from collections import defaultdict
from collections.abc import Callable

import torch
import torch.nn.functional as F

Tensors = dict[str, torch.Tensor]
Formulation = Callable[[Tensors], Tensors]

EAGER: dict[str, list[Formulation]] = defaultdict(list)
COMPILED: dict[str, list[Formulation]] = defaultdict(list)

EPS = 1e-5
LOWER, UPPER = 1 / 8, 1 / 3
aten = torch.ops.aten


def peer(*operators: str, eager: bool = True, compiled: bool = False) -> Callable[[Formulation], Formulation]:
    def register(formulation: Formulation) -> Formulation:
        for operator in operators:
            if eager:
                EAGER[operator].append(formulation)
            if compiled:
                COMPILED[operator].append(formulation)
        return formulation

    return register


@peer("AdaLayerNormBackward", compiled=True)
def ada_backward_by_formula(t: Tensors) -> Tensors:
    dtype = t["input"].dtype
    dy, weight, rstd = t["gradOut"].float(), t["weightOptional"].float(), t["rstd"].float()
    factor = 1 + t["scale"].float()
    z = (t["input"].float() - t["mean"].float()) * rstd
    g = dy * (weight * factor).unsqueeze(1)
    dx = (g - g.mean(-1, keepdim=True) - z * (g * z).mean(-1, keepdim=True)) * rstd
    return {"gradInputOut": dx.to(dtype), **_small_gradients(t, (dy * z).sum(1), dy.sum(1))}


@peer("AdaLayerNormBackward")
def ada_backward_by_batch(t: Tensors) -> Tensors:
    """PyTorch's fused layer norm backward, once per batch with the scale folded into the weight."""
    if len(t["input"]) > 64:
        raise NotImplementedError
    gains = t["weightOptional"].float() * (1 + t["scale"].float())
    parts = [
        aten.native_layer_norm_backward(
            dy, x, [len(gain)], mean.float(), rstd.float(), gain, gain, [True] * 3
        )
        for dy, x, mean, rstd, gain in zip(t["gradOut"], t["input"], t["mean"], t["rstd"], gains, strict=True)
    ]
    # In its favour, the batches' input gradients are not joined into one tensor.
    return _small_gradients(
        t, torch.stack([part[1] for part in parts]), torch.stack([part[2] for part in parts])
    )


def _small_gradients(t: Tensors, sum_dy_z: torch.Tensor, sum_dy: torch.Tensor) -> Tensors:
    factor = 1 + t["scale"].float()
    return {
        "gradScaleOut": t["weightOptional"] * sum_dy_z + t["biasOptional"] * sum_dy,
        "gradShiftOut": sum_dy,
        "gradWeightOut": (factor * sum_dy_z).sum(0),
        "gradBiasOut": (factor * sum_dy).sum(0),
    }


def _all_but_channels(x: torch.Tensor) -> list[int]:
    return [0, *range(2, x.dim())]


def _per_channel(values: torch.Tensor, x: torch.Tensor) -> torch.Tensor:
    return values.view(-1, *[1] * (x.dim() - 2))


@peer("BatchNormReduce", compiled=True)
def reduce_by_sums(t: Tensors) -> Tensors:
    x = t["x"].float()
    return {"sum": x.sum(_all_but_channels(x)), "squareSum": (x * x).sum(_all_but_channels(x))}


@peer("BatchNormReduce")
def reduce_by_norm(t: Tensors) -> Tensors:
    x, dims = t["x"], _all_but_channels(t["x"])
    norm = torch.linalg.vector_norm(x, dim=dims, dtype=torch.float32)
    return {"sum": x.sum(dims, dtype=torch.float32), "squareSum": norm * norm}


@peer("BatchNormReduce")
def reduce_by_batch_norm_statistics(t: Tensors) -> Tensors:
    x = t["x"]
    count = x.numel() // x.shape[1]
    mean, variance = torch.batch_norm_update_stats(x, torch.zeros(x.shape[1]), torch.ones(x.shape[1]), 0.1)
    return {"sum": mean * count, "squareSum": (variance + mean * mean) * count}


@peer("DequantBias", compiled=True)
def dequant_bias(t: Tensors) -> Tensors:
    bias, rows = t["biasOptional"], t["activateScaleOptional"].unsqueeze(1)
    if bias.dtype == torch.int32:
        out = (t["x"] + bias).float().mul_(t["weightScale"]).mul_(rows)
    else:
        out = t["x"].float().mul_(t["weightScale"]).mul_(rows).add_(bias)
    return {"out": out.to(t["out"].dtype)}


@peer("RReluTraining")
def rrelu_with_noise(t: Tensors) -> Tensors:
    noise = torch.empty(t["self"].shape, dtype=t["self"].dtype)
    return {"out": aten.rrelu_with_noise(t["self"], noise, LOWER, UPPER, True), "noise": noise}


@peer("RReluTraining", compiled=True)
def rrelu_by_formula(t: Tensors) -> Tensors:
    x = t["self"]
    noise = torch.where(x <= 0, torch.empty_like(x).uniform_(LOWER, UPPER), 1)
    return {"out": x * noise, "noise": noise}


@peer("RReluEvaluation", compiled=True)
def rrelu_evaluation(t: Tensors) -> Tensors:
    return {"out": F.leaky_relu(t["self"], (LOWER + UPPER) / 2)}


@peer("AdaLayerNorm", "AdaLayerNormV2")
def ada_layer_norm(t: Tensors) -> Tensors:
    normalized = F.layer_norm(t["x"], t["x"].shape[-1:], t["weightOptional"], t["biasOptional"], EPS)
    return {"out": torch.addcmul(t["shift"].unsqueeze(1), normalized, 1 + t["scale"].unsqueeze(1))}


@peer("LayerNorm")
def layer_norm(t: Tensors) -> Tensors:
    return {
        "out": F.layer_norm(t["input"], t["input"].shape[-1:], t["weightOptional"], t["biasOptional"], EPS)
    }


@peer("LayerNormBackward")
def layer_norm_backward(t: Tensors) -> Tensors:
    weight = t["weightOptional"].float()
    arguments = (t["gradOut"], t["input"], weight.shape, t["mean"], t["rstd"], weight, weight, [True] * 3)
    return {"gradInputOut": aten.native_layer_norm_backward(*arguments)[0]}


@peer("RmsNorm")
def rms_norm(t: Tensors) -> Tensors:
    return {"yOut": F.rms_norm(t["x"], t["gamma"].shape, t["gamma"], EPS)}


@peer("AddRmsNorm")
def add_rms_norm(t: Tensors) -> Tensors:
    return {"yOut": F.rms_norm(t["x1"] + t["x2"], t["gamma"].shape, t["gamma"], EPS)}


@peer("RmsNormGrad")
def rms_norm_grad(t: Tensors) -> Tensors:
    z, g = t["x"] * t["rstd"], t["dy"].float() * t["gamma"]
    dx = (g - z * (g * z).mean(-1, keepdim=True)) * t["rstd"]
    return {"dxOut": dx.to(t["x"].dtype), "dgammaOut": (t["dy"] * z).sum((0, 1))}


@peer("DynamicQuant", "DynamicQuantV2")
def dynamic_quant(t: Tensors) -> Tensors:
    v = t["x"].float() * t["smoothScalesOptional"]
    lowest, highest = torch.aminmax(v, dim=-1, keepdim=True)
    if "offsetOut" not in t:
        return {"yOut": v.div_(torch.maximum(-lowest, highest) / 127).round_().to(torch.int8)}
    scale = (highest - lowest) / 255
    return {"yOut": v.div_(scale).add_(127 - highest / scale).round_().to(torch.int8)}


@peer("BatchNorm")
def batch_norm_training(t: Tensors) -> Tensors:
    return {"output": F.batch_norm(t["input"], None, None, t["weight"], t["bias"], True, eps=EPS)}


@peer("BatchNormElemt")
def batch_norm_elemt(t: Tensors) -> Tensors:
    return {
        "output": F.batch_norm(
            t["input"], t["mean"], t["invstd"] ** -2 - EPS, t["weight"], t["bias"], eps=EPS
        )
    }


@peer("BatchNormStats")
def batch_norm_stats(t: Tensors) -> Tensors:
    channels = t["input"].shape[1]
    _, variance = torch.batch_norm_update_stats(t["input"], torch.zeros(channels), torch.ones(channels), 0.1)
    return {"invstd": (variance + EPS).rsqrt()}


def _batch_norm_backward(
    t: Tensors, mean: torch.Tensor, invstd: torch.Tensor, mask: list[bool]
) -> list[torch.Tensor]:
    return list(
        aten.native_batch_norm_backward(
            t["gradOut"], t["input"], t["weight"], None, None, mean, invstd, True, EPS, mask
        )
    )


@peer("BatchNormBackward")
def batch_norm_backward(t: Tensors) -> Tensors:
    return {
        "gradInput": _batch_norm_backward(t, t["saveMean"], (t["saveInvstd"] + EPS).rsqrt(), [True] * 3)[0]
    }


@peer("BatchNormReduceBackward")
def batch_norm_reduce_backward(t: Tensors) -> Tensors:
    return {"gradWeight": _batch_norm_backward(t, t["mean"], t["invstd"], [False, True, True])[1]}


@peer("BatchNormElemtBackward")
def batch_norm_elemt_backward(t: Tensors) -> Tensors:
    x, count = t["input"], t["counter"].sum()
    dy_gain = t["invstd"] * t["weight"]
    gain = -dy_gain * t["invstd"] ** 2 * t["sumDyXmu"] / count
    from_x = F.batch_norm(x, t["mean"], torch.ones_like(gain), gain, -dy_gain * t["sumDy"] / count, eps=EPS)
    return {"gradInput": from_x.addcmul_(t["gradOut"], _per_channel(dy_gain.to(x.dtype), x))}


@peer("TopKTopPSample")
def top_k_top_p_sample(t: Tensors) -> Tensors:
    logits, positions = t["logits"].topk(50)
    probabilities = logits.float().softmax(1)
    kept = probabilities.cumsum(1) - probabilities < t["topP"].unsqueeze(1)
    best = (probabilities * kept / (t["q"][:, :50].abs() + 1e-8)).argmax(1, keepdim=True)
    chosen = positions.gather(1, best).squeeze(1)
    # Among equal 16-bit logits, PyTorch's order is not defined.
    return {"logitsSelectIdx": chosen} if logits.dtype == torch.float32 else {}


def from_expression(expression: str, outputs: list[str]) -> Formulation:
    """The peer that an entry in tests/cases spells out. It gives the first output, or the first few."""
    code = compile(expression, "<peer>", "eval")

    def by_expression(t: Tensors) -> Tensors:
        members = [tensor for name, tensor in t.items() if name.startswith("tensors[")]
        results = eval(code, {"torch": torch, "F": F, "aten": aten, "tensors": members, **t})
        return dict(zip(outputs, [results] if torch.is_tensor(results) else results, strict=False))

    return by_expression
