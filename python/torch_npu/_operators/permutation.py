"""Moving tokens to their experts and back.

T tokens each go to K experts. Slot `t * K + k` is token t's k-th choice, and its place is its row once the
slots are sorted by expert.
"""

import math

import torch
from torch import Tensor

from torch_npu._operators import aclnn
from torch_npu._operators.refusals import (
    refuse,
    require_rank,
)
from torch_npu._operators.registry import composite, kernel, no_second_derivative


@kernel(
    "(Tensor grad_permuted_tokens, Tensor sorted_indices, SymInt tokens, SymInt each) -> Tensor",
    backward=no_second_derivative,
)
def _inner_permute_gradient(grad: Tensor, places: Tensor, tokens: int, each: int) -> Tensor:
    out = grad.new_empty(tokens, grad.shape[1])
    aclnn.MoeTokenPermuteGrad(grad, places, each, False, out)
    return out


def _differentiate_permute(grad: Tensor, indices_shape: torch.Size, result1: Tensor) -> Tensor:
    return _inner_permute_gradient(grad, result1, indices_shape[0], math.prod(indices_shape[1:]))


@composite(
    "(Tensor tokens, Tensor grad_permuted_tokens, Tensor indices, Tensor sorted_indices, "
    "bool padded_mode=False) -> Tensor"
)
def npu_moe_token_permute_grad(
    tokens: Tensor,
    grad_permuted_tokens: Tensor,
    indices: Tensor,
    sorted_indices: Tensor,
    padded_mode: bool = False,
) -> Tensor:
    """The gradient of npu_moe_token_permute."""
    refuse(padded_mode=padded_mode)
    return _differentiate_permute(grad_permuted_tokens.to(tokens.dtype), indices.shape, sorted_indices)


@kernel(
    "(Tensor tokens, Tensor indices, int? num_out_tokens=None, bool padded_mode=False) -> (Tensor, Tensor)",
    backward=_differentiate_permute,
)
def npu_moe_token_permute(
    tokens: Tensor, indices: Tensor, num_out_tokens: int | None = None, padded_mode: bool = False
) -> tuple[Tensor, Tensor]:
    """Returns a row of `tokens` (T, H) for each slot of `indices` (T, K), in the order of the experts, and
    each slot's int32 place.

    A positive `num_out_tokens` keeps only so many rows, and a negative one drops so many.
    """
    refuse(padded_mode=padded_mode)
    require_rank("tokens", tokens, 2)
    slots, asked = indices.numel(), num_out_tokens or 0
    kept = torch.sym_min(asked, slots) if asked > 0 else torch.sym_max(slots + asked, 0)
    results = tokens.new_empty(kept, tokens.shape[1]), tokens.new_empty(slots, dtype=torch.int32)
    aclnn.MoeTokenPermute(tokens, indices, asked, False, *results)
    return results


@kernel(
    "(Tensor permuted_tokens, Tensor grad_unpermuted_tokens, Tensor sorted_indices, Tensor? probs=None, "
    "bool padded_mode=False, int[]? restore_shape=None) -> (Tensor, Tensor)",
    backward=no_second_derivative,
)
def npu_moe_token_unpermute_grad(
    permuted_tokens: Tensor,
    grad_unpermuted_tokens: Tensor,
    sorted_indices: Tensor,
    probs: Tensor | None = None,
    padded_mode: bool = False,
    restore_shape: list[int] | None = None,
) -> tuple[Tensor, Tensor]:
    """The gradients of npu_moe_token_unpermute for its rows and for `probs`, which is empty if there are
    none.
    """
    refuse(padded_mode=padded_mode)
    rows = permuted_tokens
    results = rows.new_empty(rows.shape), rows.new_empty(0) if probs is None else probs.new_empty(probs.shape)
    aclnn.MoeTokenUnpermuteGrad(
        rows, grad_unpermuted_tokens, sorted_indices, probs, False, restore_shape, *results
    )
    return results


def _differentiate_unpermute(
    grad: Tensor, permuted_tokens: Tensor, sorted_indices: Tensor, probs: Tensor | None
) -> tuple[Tensor | None, ...]:
    row_gradients, prob_gradients = npu_moe_token_unpermute_grad(permuted_tokens, grad, sorted_indices, probs)
    return row_gradients, None, prob_gradients


@kernel(
    "(Tensor permuted_tokens, Tensor sorted_indices, Tensor? probs=None, bool padded_mode=False, "
    "int[]? restore_shape=None) -> Tensor",
    backward=_differentiate_unpermute,
)
def npu_moe_token_unpermute(
    permuted_tokens: Tensor,
    sorted_indices: Tensor,
    probs: Tensor | None = None,
    padded_mode: bool = False,
    restore_shape: list[int] | None = None,
) -> Tensor:
    """Sums each token's rows, weighted by `probs` (T, K). Without those K is 1. A place of -1, or beyond the
    rows, adds nothing.

    Only the padded mode would read `restore_shape`.
    """
    refuse(padded_mode=padded_mode)
    require_rank("permuted_tokens", permuted_tokens, 2)
    tokens = sorted_indices.numel() if probs is None else probs.shape[0]
    out = permuted_tokens.new_empty(tokens, permuted_tokens.shape[1])
    aclnn.MoeTokenUnpermute(permuted_tokens, sorted_indices, probs, False, restore_shape, out)
    return out
