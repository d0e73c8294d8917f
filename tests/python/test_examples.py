"""Small versions of examples/pytorch."""

import pytest
import torch
import transformers

import diffusion_transformer
import foothill.torch
import fused_qwen
import int8_gpt2
import paged_decode
from support import EXAMPLES, torchrun


@pytest.mark.parametrize("device", ["cpu", "npu"])
def test_the_fused_norm_follows_the_plain_loss_curve(device):
    size = {"steps": 40, "width": 32, "tokens": 8}
    plain = diffusion_transformer.train(diffusion_transformer.plain_norm, **size)
    fused = diffusion_transformer.train(foothill.torch.ada_layer_norm, **size, device=device)
    assert fused == pytest.approx(plain, rel=1e-4) and fused[-1] < 0.7 * fused[0]


def test_sync_batch_norm_with_an_empty_rank_matches_one_process():
    output = torchrun(3, EXAMPLES / "sync_batch_norm.py", "--steps=3", "--width=4", "--image-size=16").stdout
    report = dict(line.strip().split(": ") for line in output.splitlines() if ": " in line)
    assert report["images on each rank"] == "[10, 5, 0]"
    assert float(report["weights and running statistics"]) < 1e-5
    assert float(report["statistics from sums"]) < 1e-5


def test_int8_layers_keep_the_perplexity():
    config = transformers.GPT2Config(vocab_size=99, n_embd=64, n_layer=2, n_head=2, initializer_range=0.2)
    model, tokens = transformers.GPT2LMHeadModel(config).eval().npu(), torch.randint(99, (600,)).npu()
    full_precision = int8_gpt2.perplexity(model, tokens)
    assert int8_gpt2.quantise(model) == 8
    quantised = int8_gpt2.perplexity(model, tokens)
    assert quantised != full_precision and quantised == pytest.approx(full_precision, rel=0.02)


@pytest.mark.parametrize("kind", fused_qwen.CONFIGS)
def test_fused_operators_give_the_plain_models_loss_and_gradients(kind):
    report = fused_qwen.compare(fused_qwen.CONFIGS[kind])
    assert report["modules fused"] == 13
    assert report["loss on the npu"] == pytest.approx(report["loss on the CPU"], rel=1e-6)
    assert report["largest relative error of a gradient"] < 1e-4


def test_a_replayed_graph_over_a_paged_cache_gives_the_cpus_tokens():
    sizes = {"hidden_size": 128, "intermediate_size": 96, "num_attention_heads": 2, "num_key_value_heads": 1}
    config = transformers.LlamaConfig(vocab_size=50, num_hidden_layers=2, initializer_range=0.2, **sizes)
    model, prompts = transformers.LlamaForCausalLM(config).eval(), [[3, 4, 5], list(range(5, 19))]
    answers = paged_decode.decode(model, prompts, 20)
    assert answers == [paged_decode.decode_on_cpu(model, prompt, 20) for prompt in prompts]
    assert all(len(set(answer)) > 5 for answer in answers)
