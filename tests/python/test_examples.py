"""Small versions of examples/pytorch."""

import pytest
import torch
import transformers

import diffusion_transformer
import foothill.torch
import int8_gpt2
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
