import torch
from torch import Tensor, nn

from foothill.torch._functional import ada_layer_norm


class AdaLayerNorm(nn.Module):
    """A layer norm over the last dimension, then `* (1 + scale) + shift`, fused.

    Its arguments and state dict are those of `torch.nn.LayerNorm`.
    """

    def __init__(
        self,
        normalized_shape: int,
        eps: float = 1e-5,
        elementwise_affine: bool = True,
        bias: bool = True,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        self.normalized_shape = normalized_shape
        self.eps = eps

        def parameter(wanted: bool) -> nn.Parameter | None:
            return nn.Parameter(torch.empty(normalized_shape, device=device, dtype=dtype)) if wanted else None

        self.weight = parameter(elementwise_affine)
        self.bias = parameter(elementwise_affine and bias)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        if self.weight is not None:
            nn.init.ones_(self.weight)
        if self.bias is not None:
            nn.init.zeros_(self.bias)

    def forward(self, input: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
        if input.shape[-1] != self.normalized_shape:
            raise ValueError(
                f"AdaLayerNorm({self.normalized_shape}) got an input of shape {list(input.shape)}"
            )
        return ada_layer_norm(input, scale, shift, self.weight, self.bias, self.eps)

    def extra_repr(self) -> str:
        return f"{self.normalized_shape}, eps={self.eps}, elementwise_affine={self.weight is not None}"
