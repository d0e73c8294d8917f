"""Libraries that change their behaviour when they find torch_npu. The models are small and untrained."""

import copy

import accelerate
import diffusers
import pytest
import timm
import torch
import transformers
from transformers.integrations import npu_flash_attention

GPT2_CONFIG = transformers.GPT2Config(
    vocab_size=50, n_embd=16, n_layer=2, n_head=2, bos_token_id=0, eos_token_id=0
)


def dit():
    model = diffusers.DiTTransformer2DModel(
        2, 8, in_channels=2, num_layers=1, sample_size=4, norm_num_groups=1
    )
    return model, (torch.randn(2, 2, 4, 4), torch.tensor([1, 2]), torch.tensor([3, 4]))


MODELS = {
    "gpt2": lambda: (transformers.GPT2LMHeadModel(GPT2_CONFIG), (torch.randint(50, (2, 7)),)),
    "resnet": lambda: (timm.create_model("resnet10t"), (torch.randn(2, 3, 32, 32),)),
    "dit": dit,
}


@pytest.mark.parametrize("name", MODELS)
def test_outputs_and_gradients_match_the_cpu(name):
    model, inputs = MODELS[name]()
    results = []
    for device in ("cpu", "npu"):
        placed = copy.deepcopy(model).eval().to(device)
        output = placed(*(tensor.to(device) for tensor in inputs))[0]
        results.append((output, torch.autograd.grad(output.square().mean(), list(placed.parameters()))))
    torch.testing.assert_close(*results, check_device=False, rtol=1e-4, atol=1e-5)


def test_generation_matches_the_cpu():
    model, (prompt,) = MODELS["gpt2"]()
    expected = model.eval().generate(prompt, max_new_tokens=5)
    assert torch.equal(model.npu().generate(prompt.npu(), max_new_tokens=5).cpu(), expected)


def test_transformers_flash_attention_is_causal():
    q, k, v = torch.randn(3, 2, 4, 6, 8)
    expected = torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
    result = npu_flash_attention.npu_flash_attn_func(
        *(t.transpose(1, 2).npu() for t in (q, k, v)), causal=True
    )
    torch.testing.assert_close(result.transpose(1, 2).cpu(), expected)


def test_the_trainer_picks_the_npu_and_learns(tmp_path):
    model, (tokens,) = MODELS["gpt2"]()
    settings = {"max_steps": 8, "learning_rate": 0.02, "logging_steps": 1, "optim": "adamw_torch_npu_fused"}
    arguments = transformers.TrainingArguments(tmp_path, report_to=[], disable_tqdm=True, **settings)
    trainer = transformers.Trainer(
        model, arguments, train_dataset=[{"input_ids": t, "labels": t} for t in tokens]
    )
    trainer.train()
    losses = [entry["loss"] for entry in trainer.state.log_history if "loss" in entry]
    assert (
        model.device.type == accelerate.PartialState().device.type == "npu" and losses[-1] < losses[0] - 0.5
    )
