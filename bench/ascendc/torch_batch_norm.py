"""Times PyTorch's CPU batch norm, on one thread, on the tile that ascendc_bench gives to BatchNorm."""

import timeit

import torch

CALLS = 2000


def main() -> None:
    torch.set_num_threads(1)
    # Statistics are taken over B, so each of the S*H columns is a channel.
    x = torch.rand(32, 8 * 64) * 2 - 1
    weight, bias = torch.rand(8 * 64), torch.rand(8 * 64)

    def call() -> None:
        torch.native_batch_norm(x, weight, bias, None, None, True, 0.1, 1e-5)

    with torch.inference_mode():
        seconds = min(timeit.repeat(call, number=CALLS, repeat=7)) / CALLS
    print(f"PyTorch {torch.__version__}: {seconds * 1e6:.1f} us")


if __name__ == "__main__":
    main()
