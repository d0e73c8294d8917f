"""Trains a diffusion-transformer block twice, with the fused adaptive layer norm and with plain PyTorch's.

python examples/pytorch/diffusion_transformer.py [--device npu]
"""

import argparse
import importlib
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

import foothill.torch

Norm = Callable[[Tensor, Tensor, Tensor], Tensor]
PATCH_VALUES, HEADS = 16, 4


def plain_norm(x: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
    return F.layer_norm(x, x.shape[-1:]) * (1 + scale) + shift


class Denoiser(nn.Module):
    """One DiT block between two linear layers. The noise level sets every norm's scale and shift."""

    def __init__(self, width: int, norm: Norm) -> None:
        super().__init__()
        self.norm = norm
        self.embed = nn.Linear(PATCH_VALUES, width)
        self.modulation = nn.Sequential(nn.Linear(1, width), nn.SiLU(), nn.Linear(width, 8 * width))
        self.attention = nn.MultiheadAttention(width, HEADS, batch_first=True)
        self.mlp = nn.Sequential(nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width))
        self.predict = nn.Linear(width, PATCH_VALUES)

    def forward(self, patches: Tensor, noise_level: Tensor) -> Tensor:
        modulation = self.modulation(noise_level).chunk(8, dim=-1)
        scales, shifts, gates = modulation[:3], modulation[3:6], modulation[6:]
        x = self.embed(patches)
        normed = self.norm(x, scales[0], shifts[0])
        x = x + gates[0] * self.attention(normed, normed, normed, need_weights=False)[0]
        x = x + gates[1] * self.mlp(self.norm(x, scales[1], shifts[1]))
        return self.predict(self.norm(x, scales[2], shifts[2]))


def noisy_waves(batch: int, tokens: int) -> tuple[Tensor, Tensor, Tensor]:
    """Sine waves of random phase mixed with noise; the share of noise; and the noise."""
    phase, level = torch.rand(2, batch, 1, 1)
    clean = torch.sin(torch.linspace(0, 20, tokens * PATCH_VALUES).view(tokens, -1) + 2 * torch.pi * phase)
    noise = torch.randn_like(clean)
    return (1 - level).sqrt() * clean + level.sqrt() * noise, level, noise


def train(norm: Norm, *, steps: int, width: int, tokens: int, device: str = "cpu") -> list[float]:
    """The loss at each step of learning to predict the noise."""
    torch.manual_seed(0)
    model = Denoiser(width, norm).to(device)
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-3)
    losses = []
    for _ in range(steps):
        patches, level, noise = (tensor.to(device) for tensor in noisy_waves(16, tokens))
        loss = F.mse_loss(model(patches, level), noise)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--width", type=int, default=256)
    parser.add_argument("--tokens", type=int, default=64)
    parser.add_argument("--device", choices=["cpu", "npu"], default="cpu")
    options = parser.parse_args()
    if options.device == "npu":
        importlib.import_module("torch_npu")

    curves = [train(norm, **vars(options)) for norm in (plain_norm, foothill.torch.ada_layer_norm)]
    print("step    plain    fused")
    for step in range(0, options.steps, max(options.steps // 10, 1)):
        print(f"{step:4}  {curves[0][step]:.5f}  {curves[1][step]:.5f}")
    print(f"largest difference: {max(abs(plain - fused) for plain, fused in zip(*curves, strict=True)):.1e}")


if __name__ == "__main__":
    main()
