"""Writing and reading the caches of keys and values."""

from typing import Any

import torch
from torch import Tensor

from torch_npu._operators import aclnn
from torch_npu._operators.formats import Format, get_npu_format
from torch_npu._operators.refusals import (
    refuse,
    require_dtype,
)
from torch_npu._operators.registry import composite, kernel


def _mode_of(*caches: Tensor) -> str:
    return "PA_NZ" if all(get_npu_format(cache) == Format.FRACTAL_NZ for cache in caches) else "Norm"


@kernel("(Tensor(a!) self, Tensor indices, Tensor updates) -> ()")
def _inner_npu_scatter_nd_update(*arguments: Tensor) -> None:
    aclnn.ScatterNdUpdate(*arguments)


@composite("(Tensor(a!) self, Tensor indices, Tensor updates) -> Tensor(a!)", c_names={"varRef": "self"})
def npu_scatter_nd_update_(self: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Each row of `indices` addresses a slice of `self`, which takes the matching slice of `updates`."""
    _inner_npu_scatter_nd_update(self.detach(), indices, updates.detach())
    return self


@kernel("(Tensor self, Tensor indices, Tensor updates) -> Tensor", c_names={"varRef": "self"})
def npu_scatter_nd_update(self: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """npu_scatter_nd_update_ on a copy."""
    out = self.clone()
    aclnn.ScatterNdUpdate(out, indices, updates)
    return out


@kernel(
    "(Tensor key, Tensor value, Tensor(a!) key_cache, Tensor(b!) value_cache, Tensor slot_mapping, *, "
    "Tensor? compress_lens=None, Tensor? compress_seq_offsets=None, Tensor? seq_lens=None, "
    "str? cache_mode='PA_NZ') -> ()"
)
def npu_scatter_pa_kv_cache(
    key: Tensor,
    value: Tensor,
    key_cache: Tensor,
    value_cache: Tensor,
    slot_mapping: Tensor,
    *,
    cache_mode: str | None = "PA_NZ",
    **unsupported: Any,
) -> None:
    """Writes each token of `key` and `value` (T, N, D) to its slot, unless that is negative.

    The caches are (blocks, block_size, N, D) for "Norm" or None, and (blocks, N * D / c, block_size, c) for
    "PA_NZ", where c elements take 32 bytes.
    """
    refuse(**unsupported)
    aclnn.ScatterPaKvCache(
        key, key_cache, slot_mapping, value, value_cache, None, None, None, cache_mode, None, None, None
    )


@kernel(
    "(Tensor key, Tensor value, Tensor(a!) key_cache, Tensor(b!) value_cache, Tensor slot_indices) -> ()",
    c_names={"slotMapping": "slot_indices"},
    namespace="atb",
)
def _npu_reshape_and_cache(
    key: Tensor, value: Tensor, key_cache: Tensor, value_cache: Tensor, slot_indices: Tensor
) -> None:
    """npu_scatter_pa_kv_cache with int32 slots. The mode is "PA_NZ" if both caches are tagged FRACTAL_NZ."""
    require_dtype("slot_indices", slot_indices, torch.int32)
    aclnn.ScatterPaKvCache(
        key,
        key_cache,
        slot_indices,
        value,
        value_cache,
        None,
        None,
        None,
        _mode_of(key_cache, value_cache),
        None,
        None,
        None,
    )


@kernel(
    "(Tensor key_cache, Tensor value_cache, Tensor block_tables, Tensor seq_lens, Tensor(a!) key, "
    "Tensor(b!) value, *, Tensor? seq_offset=None, bool is_seq_lens_cumsum=False) -> ()"
)
def npu_gather_pa_kv_cache(
    key_cache: Tensor,
    value_cache: Tensor,
    block_tables: Tensor,
    seq_lens: Tensor,
    key: Tensor,
    value: Tensor,
    *,
    seq_offset: Tensor | None = None,
    is_seq_lens_cumsum: bool = False,
) -> None:
    """Fills `key` and `value` with the first `seq_lens` tokens of each sequence in turn."""
    aclnn.GatherPaKvCache(
        key_cache,
        value_cache,
        block_tables,
        seq_lens,
        key,
        value,
        seq_offset,
        _mode_of(key_cache, value_cache),
        is_seq_lens_cumsum,
    )


@kernel(
    "(Tensor kv, Tensor gamma, Tensor cos, Tensor sin, Tensor index, Tensor(a!) k_cache, "
    "Tensor(b!) ckv_cache, Tensor? k_rope_scale, Tensor? c_kv_scale, float epsilon, str cache_mode, "
    "bool is_output_kv) -> (Tensor, Tensor)"
)
def _inner_npu_kv_rmsnorm_rope_cache(
    kv: Tensor, gamma: Tensor, cos: Tensor, *rest: Any
) -> tuple[Tensor, ...]:
    *tensors, epsilon, cache_mode, is_output_kv = rest
    new = kv.new_empty if is_output_kv else kv.new_zeros
    results = tuple(new(kv.shape[:-1] + like.shape[-1:]) for like in (cos, gamma))
    aclnn.KvRmsNormRopeCache(
        kv, gamma, cos, *tensors, None, None, epsilon, cache_mode, is_output_kv, *results
    )
    return results


@composite(
    "(Tensor kv, Tensor gamma, Tensor cos, Tensor sin, Tensor index, Tensor k_cache, Tensor ckv_cache, *, "
    "Tensor? k_rope_scale=None, Tensor? c_kv_scale=None, Tensor? k_rope_offset=None, "
    "Tensor? c_kv_offset=None, Tensor? v=None, float epsilon=1e-5, str cache_mode='Norm', "
    "bool is_output_kv=False) -> (Tensor, Tensor, Tensor, Tensor)"
)
def npu_kv_rmsnorm_rope_cache(
    *tensors: Tensor,
    k_rope_scale: Tensor | None = None,
    c_kv_scale: Tensor | None = None,
    epsilon: float = 1e-5,
    cache_mode: str = "Norm",
    is_output_kv: bool = False,
    **unsupported: Any,
) -> tuple[Tensor, ...]:
    """Normalises the first 512 values of kv (B, 1, S, 576) into `ckv_cache`, and rotates the last 64 into
    `k_cache`.

    Returns the two caches, and the rotated and the normalised values, which are defined only with
    `is_output_kv`.
    """
    refuse(**unsupported)
    results = _inner_npu_kv_rmsnorm_rope_cache(
        *(tensor.detach() for tensor in tensors), k_rope_scale, c_kv_scale, epsilon, cache_mode, is_output_kv
    )
    return *tensors[-2:], *results
