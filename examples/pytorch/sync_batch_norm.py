"""Trains a ResNet with SyncBatchNorm over "hccl", and compares it with one process on the whole batch.

    torchrun --standalone --nproc-per-node 3 examples/pytorch/sync_batch_norm.py

The batch is shared unevenly, and the last rank gets none of it.
"""

import argparse
import copy

import torch
import torch.distributed as dist
import torch.nn.functional as F
from torch import Tensor, nn

import torch_npu

CLASSES, EPS = 10, 1e-5


def convolve_and_normalise(inputs: int, outputs: int, size: int, stride: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False), nn.BatchNorm2d(outputs)
    )


class ResidualBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.first = convolve_and_normalise(inputs, outputs, 3, stride=2)
        self.second = convolve_and_normalise(outputs, outputs, 3, stride=1)
        self.shortcut = convolve_and_normalise(inputs, outputs, 1, stride=2)

    def forward(self, x: Tensor) -> Tensor:
        return F.silu(self.second(F.silu(self.first(x))) + self.shortcut(x))


def resnet(width: int) -> nn.Module:
    blocks = [ResidualBlock(width << level, 2 * width << level) for level in range(3)]
    head = [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(8 * width, CLASSES)]
    return nn.Sequential(convolve_and_normalise(3, width, 3, stride=1), nn.SiLU(), *blocks, *head)


def train(model: nn.Module, images: Tensor, labels: Tensor, loss_divisor: float, steps: int) -> None:
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
    for _ in range(steps):
        optimizer.zero_grad()
        (F.cross_entropy(model(images), labels, reduction="sum") / loss_divisor).backward()
        optimizer.step()


def statistics_from_sums(images: Tensor) -> tuple[Tensor, Tensor]:
    """The whole batch's mean and 1 / std by torch_npu's own route, from this rank's share of it."""
    channels = images.shape[1]
    count = torch.full((1,), images.numel() // channels, dtype=torch.float32, device=images.device)
    local = torch.cat([*torch_npu.batch_norm_reduce(images, EPS), count])
    gathered = [torch.empty_like(local) for _ in range(dist.get_world_size())]
    dist.all_gather(gathered, local)
    sums, squares, counts = torch.stack(gathered).split(channels, dim=1)
    return torch_npu.batch_norm_gather_stats_update(
        images, sums, squares, None, None, 0.1, EPS, counts.flatten()
    )


def largest_difference(actual: list[Tensor], expected: list[Tensor]) -> float:
    return max((a.cpu() - e).abs().max().item() for a, e in zip(actual, expected, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=10)
    parser.add_argument("--width", type=int, default=32)
    parser.add_argument("--image-size", type=int, default=32)
    options = parser.parse_args()

    dist.init_process_group("hccl")
    rank, ranks = dist.get_rank(), dist.get_world_size()
    torch_npu.npu.set_device(dist.get_node_local_rank())
    shares = [5 * later for later in reversed(range(ranks))] if ranks > 1 else [5]

    torch.manual_seed(0)
    images = torch.randn(sum(shares), 3, options.image_size, options.image_size) + 1
    labels = torch.randint(CLASSES, (sum(shares),))
    single = resnet(options.width)
    my_images, my_labels = (tensor.split(shares)[rank].to("npu") for tensor in (images, labels))

    synchronised = nn.SyncBatchNorm.convert_sync_batchnorm(copy.deepcopy(single)).to("npu")
    # DistributedDataParallel averages gradients over the ranks, so each rank's loss allows for that.
    parallel = nn.parallel.DistributedDataParallel(synchronised)
    train(parallel, my_images, my_labels, len(images) / ranks, options.steps)
    statistics = statistics_from_sums(my_images)

    if rank == 0:
        train(single.double(), images.double(), labels, len(images), options.steps)
        states = [list(model.state_dict().values()) for model in (synchronised, single)]
        variance, mean = torch.var_mean(images.double(), dim=(0, 2, 3), correction=0)
        print(f"images on each rank: {shares}")
        print("largest difference from one CPU process in float64")
        print(f"  weights and running statistics: {largest_difference(*states):.1e}")
        expected = [mean, (variance + EPS).rsqrt()]
        print(f"  statistics from sums: {largest_difference([*statistics], expected):.1e}")
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
