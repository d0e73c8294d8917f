"""Pretrained models on the npu against the CPU: how closely they agree, and how long they take.

It needs timm and transformers, and downloads the two models.
"""

import argparse
import copy
import functools
from collections.abc import Callable

import timm
import torch
import transformers
from torch import Tensor, nn

import torch_npu  # noqa: F401
from timing import median_seconds, print_setting


def resnet18() -> tuple[nn.Module, Tensor]:
    return timm.create_model("resnet18.a1_in1k", pretrained=True), torch.randn(8, 3, 224, 224)


def distilgpt2() -> tuple[nn.Module, Tensor]:
    # No dropout, because the two devices would draw different masks.
    no_dropout = {"attn_pdrop": 0, "embd_pdrop": 0, "resid_pdrop": 0}
    model = transformers.AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2", **no_dropout)
    return model, torch.randint(model.config.vocab_size, (2, 128))


MODELS: dict[str, Callable[[], tuple[nn.Module, Tensor]]] = {"resnet18": resnet18, "distilgpt2": distilgpt2}


def logits(model: nn.Module, inputs: Tensor) -> Tensor:
    output = model(inputs)
    return getattr(output, "logits", output)


@torch.no_grad()
def infer(model: nn.Module, inputs: Tensor) -> tuple[Tensor, ...]:
    return (logits(model.eval(), inputs),)


def differentiate(model: nn.Module, inputs: Tensor) -> tuple[Tensor, ...]:
    loss = -logits(model.train(), inputs).log_softmax(-1)[..., 0].mean()
    return torch.autograd.grad(loss, list(model.parameters()))


def relative_difference(actual: tuple[Tensor, ...], expected: tuple[Tensor, ...]) -> float:
    ours, theirs = (
        torch.cat([tensor.cpu().flatten() for tensor in tensors]) for tensors in (actual, expected)
    )
    return ((ours - theirs).norm() / theirs.norm()).item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", choices=MODELS, action="append")
    parser.add_argument("--rounds", type=int, default=11)
    options = parser.parse_args()

    print_setting()
    print("errors are relative, in the 2-norm, against the same model in float64")
    print(
        f"{'model':12}{'pass':20}{'cpu error':>10}{'npu error':>10}{'cpu, ms':>9}{'npu, ms':>9}{'ratio':>7}"
    )
    for name in options.model or MODELS:
        torch.manual_seed(0)
        model, inputs = MODELS[name]()
        placed = {device: (copy.deepcopy(model).to(device), inputs.to(device)) for device in ("cpu", "npu")}
        for label, step in (("inference", infer), ("forward + backward", differentiate)):
            rivals = {device: functools.partial(step, *arguments) for device, arguments in placed.items()}
            exact = step(
                copy.deepcopy(model).double(), inputs.double() if inputs.is_floating_point() else inputs
            )
            errors = "".join(f"{relative_difference(run(), exact):10.1e}" for run in rivals.values())
            cpu, npu = (seconds * 1e3 for seconds in median_seconds(rivals, rounds=options.rounds).values())
            print(f"{name:12}{label:20}{errors}{cpu:9.1f}{npu:9.1f}{npu / cpu:7.2f}")


if __name__ == "__main__":
    main()
