"""Runs distilgpt2 with int8 linear layers on the npu, and reports its perplexity beside float32's.

pip install transformers
python examples/pytorch/int8_gpt2.py [--text FILE]
"""

import argparse
from pathlib import Path

import torch
import transformers
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

import torch_npu

WINDOW = 512


class Int8Linear(nn.Module):
    """Quantises its weights once, with a scale per output, and its inputs on every call, per token."""

    def __init__(self, layer: Conv1D) -> None:
        super().__init__()
        rows, self.weight_scale = torch_npu.npu_dynamic_quant(layer.weight.detach().T.half())
        self.weight = rows.T
        self.bias = layer.bias.detach()

    def forward(self, x: Tensor) -> Tensor:
        tokens, token_scale = torch_npu.npu_dynamic_quant(x.flatten(0, -2).half())
        products = torch._int_mm(tokens, self.weight)
        out = torch_npu.npu_dequant_bias(products, self.weight_scale, token_scale, self.bias)
        return out.unflatten(0, x.shape[:-1]).to(x.dtype)


def quantise(model: nn.Module) -> int:
    """Replaces the linear layers of GPT-2's blocks, which it calls Conv1D, and counts them."""
    names = [name for name, module in model.named_modules() if isinstance(module, Conv1D)]
    for name in names:
        model.set_submodule(name, Int8Linear(model.get_submodule(name)))
    return len(names)


@torch.no_grad()
def perplexity(model: nn.Module, tokens: Tensor) -> float:
    windows = [window for window in tokens.split(WINDOW) if len(window) > 1]
    losses = [
        nn.functional.cross_entropy(model(window[None]).logits[0, :-1], window[1:], reduction="none")
        for window in windows
    ]
    return torch.cat(losses).mean().exp().item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="distilbert/distilgpt2")
    parser.add_argument("--text", type=Path, default=Path(__file__).resolve().parents[2] / "LICENSE")
    options = parser.parse_args()

    tokenizer = transformers.AutoTokenizer.from_pretrained(options.model)
    text = " ".join(options.text.read_text().split())
    tokens = torch.tensor(tokenizer(text, verbose=False).input_ids, device="npu")
    if len(tokens) < 2:
        parser.error(f"{options.text} has fewer than two tokens")
    model = transformers.AutoModelForCausalLM.from_pretrained(options.model).eval().to("npu")

    print(f"perplexity on {len(tokens)} tokens of {options.text.name}")
    print(f"float32: {perplexity(model, tokens):.2f}")
    layers = quantise(model)
    print(f"int8:    {perplexity(model, tokens):.2f} ({layers} layers)")


if __name__ == "__main__":
    main()
