"""Swaps torch_npu's fused operators into two small Qwen3 models, as trainers do, and compares them with the
plain CPU models.

pip install transformers
python examples/pytorch/fused_qwen.py
"""

import copy
import types
from typing import Any

import torch
import torch.nn.functional as F
import transformers
from torch import Tensor

import torch_npu

SIZES = {
    "vocab_size": 512,
    "hidden_size": 128,
    "intermediate_size": 256,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 32,
    "initializer_range": 0.1,
}
CONFIGS = {
    "dense": transformers.Qwen3Config(**SIZES),
    "mixture of experts": transformers.Qwen3MoeConfig(
        **SIZES, num_experts=8, num_experts_per_tok=2, moe_intermediate_size=64
    ),
}


class GroupedLinear(torch.autograd.Function):
    """Each expert's rows times its own weight. The operator has no derivative, so its callers supply one."""

    @staticmethod
    def multiply(x: Tensor, weight: Tensor, counts: Tensor, group_type: int = 0) -> Tensor:
        return torch_npu.npu_grouped_matmul(
            [x], [weight], group_list=counts, group_list_type=1, group_type=group_type, split_item=2
        )[0]

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, counts: Tensor) -> Tensor:
        ctx.save_for_backward(x, weight, counts)
        return GroupedLinear.multiply(x, weight.mT, counts)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (dy,), (x, weight, counts) = gradients, ctx.saved_tensors
        return (
            GroupedLinear.multiply(dy, weight, counts),
            GroupedLinear.multiply(dy.T, x, counts, group_type=2),
            None,
        )


def rms_norm(self: Any, x: Tensor) -> Tensor:
    return torch_npu.npu_rms_norm(x, self.weight, self.variance_epsilon)[0]


def feed_forward(self: Any, x: Tensor) -> Tensor:
    return self.down_proj(torch_npu.npu_swiglu(torch.cat((self.gate_proj(x), self.up_proj(x)), -1)))


def experts(self: Any, x: Tensor, chosen: Tensor, weights: Tensor) -> Tensor:
    rows, places = torch_npu.npu_moe_token_permute(x, chosen.int())
    counts = torch.histc(chosen, bins=self.num_experts, min=0, max=self.num_experts)
    hidden = torch_npu.npu_swiglu(GroupedLinear.apply(rows, self.gate_up_proj, counts))
    return torch_npu.npu_moe_token_unpermute(
        GroupedLinear.apply(hidden, self.down_proj, counts), places, weights
    )


def attention(
    self: Any, hidden_states: Tensor, position_embeddings: tuple[Tensor, Tensor], **_: Any
) -> tuple[Tensor, None]:
    """Causal, for sequences without padding."""
    query, key, value = (
        project(hidden_states).unflatten(-1, (-1, self.head_dim))
        for project in (self.q_proj, self.k_proj, self.v_proj)
    )
    cos, sin = (table[:, :, None] for table in position_embeddings)
    query, key = (torch_npu.npu_rotary_mul(x, cos, sin) for x in (self.q_norm(query), self.k_norm(key)))
    triangle = torch.ones(2048, 2048, dtype=torch.bool, device=query.device).triu_(1)
    out = torch_npu.npu_fusion_attention(
        query, key, value, query.shape[2], "BSND", atten_mask=triangle, sparse_mode=3, scale=self.scaling
    )[0]
    return self.o_proj(out.flatten(2)), None


FUSED: dict[str, Any] = {"RMSNorm": rms_norm, "MLP": feed_forward, "Experts": experts, "Attention": attention}


def fuse(model: torch.nn.Module) -> int:
    """Returns the number of modules that it has changed."""
    changed = 0
    for module in model.modules():
        if forward := FUSED.get(type(module).__name__.removeprefix("Qwen3").removeprefix("Moe")):
            module.forward = types.MethodType(forward, module)
            changed += 1
    return changed


def loss_and_gradients(model: torch.nn.Module, tokens: Tensor) -> tuple[float, list[Tensor]]:
    loss = F.cross_entropy(
        model(tokens[:, :-1], use_cache=False).logits.flatten(0, 1), tokens[:, 1:].flatten()
    )
    return loss.item(), [gradient.cpu() for gradient in torch.autograd.grad(loss, list(model.parameters()))]


def compare(config: Any) -> dict[str, float]:
    torch.manual_seed(0)
    plain = transformers.AutoModelForCausalLM.from_config(config)
    tokens = torch.randint(config.vocab_size, (2, 65))
    fused = copy.deepcopy(plain).to("npu")
    report: dict[str, float] = {"modules fused": fuse(fused)}
    report["loss on the CPU"], expected = loss_and_gradients(plain, tokens)
    report["loss on the npu"], found = loss_and_gradients(fused, tokens.to("npu"))
    report["largest relative error of a gradient"] = max(
        ((ours - theirs).norm() / theirs.norm()).item() for ours, theirs in zip(found, expected, strict=True)
    )
    return report


def main() -> None:
    for name, config in CONFIGS.items():
        print(name)
        for label, figure in compare(config).items():
            print(f"  {label}: {figure:.7g}")


if __name__ == "__main__":
    main()
