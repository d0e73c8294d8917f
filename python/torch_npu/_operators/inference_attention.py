"""Attention for inference."""

from typing import Any

import torch
from torch import Tensor

from torch_npu._operators import aclnn
from torch_npu._operators.dtypes import HALVES
from torch_npu._operators.refusals import (
    refuse,
    require,
    require_dtype,
    require_rank,
    require_shape,
)
from torch_npu._operators.registry import composite, kernel, take_results_as_list

_UNLIMITED = 2**31 - 1


def _optional_tensors(names: str) -> str:
    return ", ".join(f"Tensor? {name}=None" for name in names.split())


def _new_results(
    query: Tensor,
    value: Tensor,
    layout: str,
    heads: int,
    key_heads: int,
    is_paged: bool,
    wants_log_sums: bool,
) -> tuple[Tensor, Tensor]:
    letters, _, out_letters = layout.partition("_")
    known = letters in ("BSH", "BSND", "BNSD", "TND", "NTD") and set(out_letters) <= set(
        letters.replace("H", "ND")
    )
    require(known, f"input_layout {layout!r} is not a layout that this operator takes")
    require(heads > 0 and key_heads >= 0, f"the numbers of heads (num_heads) are {heads} and {key_heads}")
    require_rank("query", query, len(letters))
    require_rank("value", value, *((3, 4, 5) if is_paged else (len(letters),)))
    sizes = {"N": heads, **dict(zip(letters, query.shape, strict=True))}
    if value.dim() == 3 and (is_paged or letters == "BSH"):
        sizes["D"] = value.shape[2] // (key_heads or heads)
    else:
        sizes["D"] = value.shape[-1] * (value.shape[2] if value.dim() == 5 else 1)
    sizes["H"] = heads * sizes["D"]
    log_sums = (
        [*(sizes[letter] for letter in ("TN" if "T" in letters else "BNS")), 1] if wants_log_sums else [0]
    )
    return query.new_empty([sizes[letter] for letter in out_letters or letters]), query.new_empty(
        log_sums, dtype=torch.float32
    )


def _attend(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    *,
    pse_shift: Tensor | None = None,
    atten_mask: Tensor | None = None,
    actual_seq_lengths: list[int] | None = None,
    actual_seq_lengths_kv: list[int] | None = None,
    block_table: Tensor | None = None,
    query_rope: Tensor | None = None,
    key_rope: Tensor | None = None,
    learnable_sink: Tensor | None = None,
    num_heads: int = 1,
    scale: float = 1.0,
    pre_tokens: int = _UNLIMITED,
    next_tokens: int = _UNLIMITED,
    input_layout: str = "BSH",
    num_key_value_heads: int = 0,
    sparse_mode: int = 0,
    inner_precise: int = 0,
    block_size: int = 0,
    softmax_lse_flag: bool = False,
    **unsupported: Any,
) -> tuple[Tensor, Tensor]:
    results = _new_results(
        query, value, input_layout, num_heads, num_key_value_heads, block_table is not None, softmax_lse_flag
    )
    refuse(**unsupported)
    require_dtype("query", query, *HALVES)
    aclnn.FusedInferAttentionScoreV4(
        query, [key], [value], pse_shift, atten_mask, actual_seq_lengths, actual_seq_lengths_kv, *[None] * 7,
        block_table, *[None] * 9, query_rope, key_rope, None, None, learnable_sink, num_heads, scale,
        pre_tokens, next_tokens, input_layout, num_key_value_heads, sparse_mode, inner_precise, block_size, 0,
        softmax_lse_flag, 0, 0, 0, *results,
    )  # fmt: skip
    return results


def _define_companions(op: Any, parameters: str) -> None:
    """The overload `out`, and the function that gives it a workspace.

    Foothill needs none, so that is empty.
    """

    def fill(
        *tensors: Tensor,
        workspace: Tensor | None = None,
        attention_out: Tensor,
        softmax_lse: Tensor,
        **options: Any,
    ) -> tuple[Tensor, Tensor]:
        """Writes the results to `out=[attention_out, softmax_lse]`.

        Unless it is asked for, the second is left alone.
        """
        out, log_sums = op(*tensors, **options)
        require_shape("attention_out", attention_out, out.shape)
        require_dtype("attention_out", attention_out, out.dtype)
        if log_sums.dim() > 1:
            require_shape("softmax_lse", softmax_lse, log_sums.shape)
            softmax_lse.copy_(log_sums)
        return attention_out.copy_(out), softmax_lse

    def get_workspace(query: Tensor, *_tensors: Tensor, **_options: Any) -> Tensor:
        """A workspace for the overload `out`."""
        return query.new_empty(0, dtype=torch.uint8)

    fill.__name__, get_workspace.__name__ = f"{op.__name__}__out", f"_{op.__name__}_get_max_workspace"
    results = "Tensor? workspace=None, Tensor(a!) attention_out, Tensor(b!) softmax_lse"
    composite(
        f"({parameters}, {results}) -> (Tensor(a!), Tensor(b!))",
        c_names=_V2_C_NAMES if op.__name__.endswith("v2") else {},
    )(fill)
    take_results_as_list(op)
    kernel(f"({parameters}) -> Tensor")(get_workspace)


_FUSED_PARAMETERS = ", ".join(
    (
        "Tensor query, Tensor key, Tensor value, *",
        _optional_tensors("pse_shift atten_mask"),
        "SymInt[]? actual_seq_lengths=None, SymInt[]? actual_seq_lengths_kv=None",
        _optional_tensors(
            "dequant_scale1 quant_scale1 dequant_scale2 quant_scale2 quant_offset2 antiquant_scale "
            "antiquant_offset key_antiquant_scale key_antiquant_offset value_antiquant_scale "
            "value_antiquant_offset block_table query_padding_size kv_padding_size key_shared_prefix "
            "value_shared_prefix"
        ),
        "SymInt[]? actual_shared_prefix_len=None",
        _optional_tensors("query_rope key_rope key_rope_antiquant_scale"),
        f"int num_heads=1, float scale=1.0, int pre_tokens={_UNLIMITED}, int next_tokens={_UNLIMITED}",
        'str input_layout="BSH", int num_key_value_heads=0, int sparse_mode=0, int inner_precise=0',
        "int block_size=0, int antiquant_mode=0, int key_antiquant_mode=0, int value_antiquant_mode=0",
        "bool softmax_lse_flag=False",
    )
)


@kernel(f"({_FUSED_PARAMETERS}) -> (Tensor, Tensor)")
def npu_fused_infer_attention_score(
    query: Tensor, key: Tensor, value: Tensor, **options: Any
) -> tuple[Tensor, Tensor]:
    """`softmax(scale * (query @ key.mT + query_rope @ key_rope.mT) + pse_shift) @ value`, in float16 or
    bfloat16.

    With `block_table`, key and value are paged caches. With `softmax_lse_flag`, the second result is each
    softmax's logsumexp. docs/operators/attention.md has the layouts, lengths and masks.
    """
    return _attend(query, key, value, **options)


_TYPED_ARGUMENTS = (
    "query key value query_rope key_rope key_shared_prefix value_shared_prefix dequant_scale_query "
    "dequant_scale_key dequant_scale_value dequant_scale_key_rope out"
)
_V2_PARAMETERS = ", ".join(
    (
        "Tensor query, Tensor key, Tensor value, *",
        _optional_tensors("query_rope key_rope pse_shift atten_mask"),
        "SymInt[]? actual_seq_qlen=None, SymInt[]? actual_seq_kvlen=None",
        _optional_tensors(
            "block_table dequant_scale_query dequant_scale_key dequant_offset_key dequant_scale_value "
            "dequant_offset_value dequant_scale_key_rope quant_scale_out quant_offset_out quant_scale_p "
            "learnable_sink"
        ),
        "int num_query_heads=1, int num_key_value_heads=0, float softmax_scale=1.0",
        f'int pre_tokens={_UNLIMITED}, int next_tokens={_UNLIMITED}, str input_layout="BSH"',
        "int sparse_mode=0, int block_size=0, int query_quant_mode=0, int key_quant_mode=0",
        "int value_quant_mode=0, int inner_precise=0, bool return_softmax_lse=False",
        *(f"int? {name}_dtype=None" for name in _TYPED_ARGUMENTS.split()),
    )
)
_V2_NAMES = {
    "actual_seq_qlen": "actual_seq_lengths",
    "actual_seq_kvlen": "actual_seq_lengths_kv",
    "num_query_heads": "num_heads",
    "softmax_scale": "scale",
    "return_softmax_lse": "softmax_lse_flag",
}
_V2_C_NAMES = {
    "actualSeqLengths": "actual_seq_qlen",
    "actualSeqLengthsKv": "actual_seq_kvlen",
    "numHeads": "num_query_heads",
}


@kernel(f"({_V2_PARAMETERS}) -> (Tensor, Tensor)", c_names=_V2_C_NAMES)
def npu_fused_infer_attention_score_v2(
    query: Tensor, key: Tensor, value: Tensor, **options: Any
) -> tuple[Tensor, Tensor]:
    """npu_fused_infer_attention_score under other names.

    `learnable_sink` is one more score for each head, which has no value.
    """
    return _attend(query, key, value, **{_V2_NAMES.get(name, name): given for name, given in options.items()})


_define_companions(npu_fused_infer_attention_score, _FUSED_PARAMETERS)
_define_companions(npu_fused_infer_attention_score_v2, _V2_PARAMETERS)


@kernel(
    f"(Tensor query, Tensor key, Tensor value, *, {_optional_tensors('padding_mask atten_mask pse_shift')}, "
    "int[]? actual_seq_lengths=None, "
    f"{_optional_tensors('deq_scale1 quant_scale1 deq_scale2 quant_scale2 quant_offset2')}, "
    f"int num_heads=1, float scale_value=1.0, int pre_tokens={_UNLIMITED}, int next_tokens=0, "
    'str input_layout="BSH", int num_key_value_heads=0, int[]? actual_seq_lengths_kv=None, '
    "int sparse_mode=0) -> Tensor"
)
def npu_prompt_flash_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    *,
    scale_value: float = 1.0,
    next_tokens: int = 0,
    **options: Any,
) -> Tensor:
    """npu_fused_infer_attention_score without paging.

    Despite `next_tokens`, it is causal only with a mask.
    """
    return _attend(query, key, value, scale=scale_value, next_tokens=next_tokens, **options)[0]


_PAGED_PARAMETERS = (
    "Tensor query, Tensor key_cache, Tensor value_cache, int num_kv_heads, int num_heads, "
    "float scale_value, Tensor block_table, Tensor context_lens, Tensor(a!) out"
)
_PAGED_C_NAMES = {
    "key": "key_cache",
    "value": "value_cache",
    "numKeyValueHeads": "num_kv_heads",
    "actualSeqLengthsKv": "context_lens",
}


@kernel(f"({_PAGED_PARAMETERS}) -> ()")
def _inner_npu_paged_attention(
    query: Tensor,
    key_cache: Tensor,
    value_cache: Tensor,
    num_kv_heads: int,
    num_heads: int,
    scale_value: float,
    block_table: Tensor,
    context_lens: Tensor,
    out: Tensor,
) -> None:
    if not aclnn.has_values(query):
        return
    result, _ = _attend(
        query[:, :, None],
        key_cache.transpose(1, 2),
        value_cache.transpose(1, 2),
        actual_seq_lengths_kv=context_lens.tolist(),
        block_table=block_table,
        num_heads=num_heads,
        scale=scale_value,
        input_layout="BNSD",
        num_key_value_heads=num_kv_heads,
        block_size=key_cache.shape[1],
    )
    out.copy_(result[:, :, 0])


@composite(f"({_PAGED_PARAMETERS}, *, Tensor? workspace=None) -> ()", c_names=_PAGED_C_NAMES, namespace="atb")
def _npu_paged_attention(
    query: Tensor, key_cache: Tensor, value_cache: Tensor, *rest: Any, workspace: Tensor | None = None
) -> None:
    """Decodes one token of each sequence. query and out are (B, N, D), and the caches (blocks, block_size,
    key heads, D).

    Sequence b sees its first `context_lens[b]` keys. Those lengths are int32, on the CPU.
    """
    *_, context_lens, out = rest
    require_rank("query", query, 3)
    require_rank("key_cache", key_cache, 4)
    require_rank("value_cache", value_cache, 4)
    require(context_lens.is_cpu, f"context_lens is on {context_lens.device}, but must be on the CPU")
    require_dtype("context_lens", context_lens, torch.int32)
    require_shape("context_lens", context_lens, query.shape[:1])
    require_shape("out", out, (*query.shape[:2], value_cache.shape[3]))
    require_dtype("out", out, query.dtype)
    _inner_npu_paged_attention(query.detach(), key_cache.detach(), value_cache.detach(), *rest)


@composite(f"({_PAGED_PARAMETERS}) -> Tensor", namespace="atb")
def _npu_paged_attention_get_workspace(query: Tensor, *_: Any) -> Tensor:
    """A workspace for _npu_paged_attention. Foothill needs none, so it is empty."""
    return query.new_empty(0, dtype=torch.uint8)
