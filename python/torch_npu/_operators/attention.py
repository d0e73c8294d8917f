"""Attention for training, in memory that is linear in the length of the sequences."""

import itertools
import math
import warnings
from typing import Any, cast

import torch
from torch import Tensor

from torch_npu._operators import aclnn
from torch_npu._operators.attention_passes import (
    Options,
    _inner_attention_gradients,
    _inner_npu_fusion_attention,
)
from torch_npu._operators.refusals import (
    ArgumentError,
    refuse,
    require,
    require_dtype,
    require_one_of,
)
from torch_npu._operators.registry import composite, kernel
from torch_npu.npu._recording import run_in_stream_order
from torch_npu.npu.random import advance_generator

_UNLIMITED = 2**31 - 1
_UNKNOWN = -1  # stands for an integer result that tracing or capturing cannot give
_C_NAMES = {
    "actualSeqQLen": "actual_seq_qlen",
    "actualSeqKvLen": "actual_seq_kvlen",
    "dropMask": "dropout_mask",
    "preTokens": "pre_tockens",
    "nextTokens": "next_tockens",
}


def _for_each_score(tensor: Tensor, query: Tensor, key: Tensor, options: Options) -> Tensor:
    """A mask or a bias with all four dimensions, and repeated where it has only one query or key."""
    tensor = tensor[(None,) * (4 - tensor.dim())]
    if options.layout == "TND":
        return tensor
    counts = (
        options.size(tokens, "S") if size == 1 else size
        for size, tokens in zip(tensor.shape[-2:], (query, key), strict=True)
    )
    return tensor.expand(*tensor.shape[:-2], *counts)


def _checked(query: Tensor, key: Tensor, value: Tensor, options: Options) -> Options:
    """The options as the C operators take them."""
    layout, mask, mode = options.layout.upper(), options.atten_mask, options.sparse_mode
    refuse(sparse_mode=None if 0 <= mode <= 4 else mode)
    require(mask is not None or mode < 2, f"sparse_mode {mode} needs an atten_mask")
    if mask is not None:
        require(
            mask.dtype in (torch.bool, torch.uint8), f"atten_mask is {mask.dtype}, but must be bool or uint8"
        )
    require(0 < options.keep_prob <= 1, f"keep_prob is {options.keep_prob}, but must be in (0, 1]")
    require(
        layout in ("BSH", "SBH", "BSND", "BNSD", "TND"),
        f"input_layout {layout!r} is not BSH, SBH, BSND, BNSD or TND",
    )
    if layout == "TND":
        require(
            options.query_ends and options.key_ends, "layout TND needs actual_seq_qlen and actual_seq_kvlen"
        )
    else:
        refuse(
            **{
                "actual_seq_qlen or actual_seq_kvlen without layout TND": options.query_ends
                or options.key_ends
            }
        )
    require_one_of("softmax_layout", options.softmax_layout, "", *(("TND",) if layout == "TND" else ()))
    for name, tensor in (("query", query), ("key", key), ("value", value)):
        require(tensor.dim() == len(layout), f"{name} has shape {list(tensor.shape)}, not {layout}")
    heads = options.head_num
    fits = heads > 0 and (
        query.shape[layout.index("N")] == heads if "N" in layout else query.shape[-1] % heads == 0
    )
    require(fits, f"head_num {heads} does not fit the {layout} query {list(query.shape)}")
    options = options._replace(layout=layout, softmax_layout=options.softmax_layout and "same_as_input")
    return (
        options
        if mask is None or mode >= 2
        else options._replace(atten_mask=_for_each_score(mask, query, key, options))
    )


def _count_scores(query: Tensor, key: Tensor, options: Options) -> int:
    if options.query_ends and options.key_ends:
        lengths = (
            [max(end - start, 0) for start, end in itertools.pairwise([0, *ends])]
            for ends in (options.query_ends, options.key_ends)
        )
        return options.head_num * sum(queries * keys for queries, keys in zip(*lengths, strict=False))
    return options.head_num * options.size(query, "B") * options.size(query, "S") * options.size(key, "S")


def _draw_position(query: Tensor, scores: int) -> tuple[Tensor, int, int]:
    """The dropout's seed and offset: as a tensor, and as numbers if they are known yet."""
    device = query.device
    if type(query) in (Tensor, torch.nn.Parameter) and device.type == "npu":
        position = torch.full((2,), _UNKNOWN, pin_memory=True)
        run_in_stream_order(lambda: position.copy_(torch.tensor(advance_generator(device, scores))))
    else:
        position = torch.randint(1 << 62, (2,), device=device)
    seed, offset = position.tolist() if type(position) is Tensor and position.is_cpu else (_UNKNOWN, _UNKNOWN)
    return position, seed, offset


def _in_computed_dtype(*tensors: Tensor | None) -> list[Any]:
    """Autocast narrows attention's inputs. The card has no float64, which is computed in float32."""
    first = cast(Tensor, tensors[0])
    device = first.device.type
    if first.dtype == torch.float64:
        dtype = torch.float32
    elif device != "meta" and torch.is_autocast_enabled(device):
        dtype = torch.get_autocast_dtype(device)
    else:
        return list(tensors)
    return [None if tensor is None else tensor.to(dtype) for tensor in tensors]


_WINDOW = (
    f"float keep_prob=1., int pre_tockens={_UNLIMITED}, int next_tockens={_UNLIMITED}, int inner_precise=0"
)
_LIST_ENDS = "int[]? actual_seq_qlen=None, int[]? actual_seq_kvlen=None"
_TENSOR_ENDS = "Tensor? actual_seq_qlen=None, Tensor? actual_seq_kvlen=None"
_MODES = (
    'int sparse_mode=0, bool gen_mask_parallel=True, bool sync=False, str softmax_layout="", '
    "Tensor? sink=None"
)
_INPUTS = (
    "Tensor query, Tensor key, Tensor value, int head_num, str input_layout, Tensor? pse=None, "
    f"Tensor? padding_mask=None, Tensor? atten_mask=None, float scale=1., {_WINDOW}"
)
_GRADIENT_INPUTS = (
    "Tensor query, Tensor key, Tensor value, Tensor dy, int head_num, str input_layout, *, "
    "Tensor? pse=None, Tensor? padding_mask=None, Tensor? atten_mask=None, Tensor? softmax_max=None, "
    "Tensor? softmax_sum=None, Tensor? softmax_in=None, Tensor? attention_in=None, float scale_value=1., "
    f"{_WINDOW}"
)


@composite(
    f"({_INPUTS}, int[]? prefix=None, {_LIST_ENDS}, {_MODES}, Tensor? dropout_mask=None, int seed=0, "
    "int offset=0) -> (Tensor, Tensor, Tensor, Tensor, int, int, int)",
    c_names=_C_NAMES,
)
def npu_fusion_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    head_num: int,
    input_layout: str,
    pse: Tensor | None = None,
    padding_mask: Tensor | None = None,
    atten_mask: Tensor | None = None,
    scale: float = 1.0,
    keep_prob: float = 1.0,
    pre_tockens: int = _UNLIMITED,
    next_tockens: int = _UNLIMITED,
    inner_precise: int = 0,
    prefix: list[int] | None = None,
    actual_seq_qlen: list[int] | None = None,
    actual_seq_kvlen: list[int] | None = None,
    sparse_mode: int = 0,
    gen_mask_parallel: bool = True,
    sync: bool = False,
    softmax_layout: str = "",
    sink: Tensor | None = None,
    dropout_mask: Tensor | None = None,
    seed: int = 0,
    offset: int = 0,
) -> tuple[Tensor | int, ...]:
    """`dropout(softmax((query @ key.mT + pse) * scale)) @ value`, hiding the positions where `atten_mask` is
    true.

    `inner_precise`, `gen_mask_parallel` and `sync` tune the card, and change no result.

    Args:
        input_layout: "BSH", "SBH", "BSND", "BNSD", or "TND" with the sequences' end offsets in
            `actual_seq_qlen` and `actual_seq_kvlen`. Keys and values may have fewer heads than the query.
        sparse_mode: 0 the mask, within `pre_tockens` and `next_tockens` of the diagonal; 1 the mask alone;
            2 causal from the top left; 3 causal from the bottom right; 4 a band from the bottom right.
        softmax_layout: Packed statistics are stored head by head within each sequence, unless it is "TND".
        sink: One more score for each head, which has no value.
        dropout_mask: From _npu_dropout_gen_mask, for this `seed` and `offset`. Without it, both come from the
            generator.

    Returns:
        The output, each softmax row's maximum and sum, an empty tensor, the seed and offset, and the number
        of scores.
    """
    refuse(padding_mask=padding_mask, prefix=prefix)
    require_dtype("sink", sink, torch.float32)
    options = Options(
        atten_mask, dropout_mask, None, head_num, input_layout, scale, keep_prob, pre_tockens, next_tockens,
        inner_precise, actual_seq_qlen, actual_seq_kvlen, sparse_mode, softmax_layout,
    )  # fmt: skip
    options = _checked(query, key, value, options)
    scores = _count_scores(query, key, options)
    if keep_prob < 1 and dropout_mask is None:
        if seed or offset:
            warnings.warn(
                "npu_fusion_attention: without dropout_mask, the generator replaces seed and offset",
                stacklevel=1,
            )
        position, seed, offset = _draw_position(query, scores)
        options = options._replace(position=position)
    *inputs, pse = _in_computed_dtype(query, key, value, pse)
    pse = None if pse is None else _for_each_score(pse, query, key, options)
    out, *statistics = _inner_npu_fusion_attention(*inputs, pse, sink, *options)
    out = out.to(query) if query.dtype == torch.float64 else out
    return out, *statistics, query.new_empty(0), seed, offset, scores if isinstance(scores, int) else _UNKNOWN


@composite(
    f"({_GRADIENT_INPUTS}, int seed=0, int offset=0, int numels=0, int[]? prefix=None, {_LIST_ENDS}, "
    f"{_MODES}) -> (Tensor, Tensor, Tensor, Tensor, Tensor)",
    c_names=_C_NAMES,
)
def npu_fusion_attention_grad(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    dy: Tensor,
    head_num: int,
    input_layout: str,
    *,
    pse: Tensor | None = None,
    atten_mask: Tensor | None = None,
    softmax_max: Tensor | None = None,
    softmax_sum: Tensor | None = None,
    softmax_in: Tensor | None = None,
    attention_in: Tensor | None = None,
    scale_value: float = 1.0,
    keep_prob: float = 1.0,
    pre_tockens: int = _UNLIMITED,
    next_tockens: int = _UNLIMITED,
    inner_precise: int = 0,
    seed: int = 0,
    offset: int = 0,
    numels: int = 0,
    actual_seq_qlen: list[int] | None = None,
    actual_seq_kvlen: list[int] | None = None,
    sparse_mode: int = 0,
    gen_mask_parallel: bool = True,
    sync: bool = False,
    softmax_layout: str = "",
    sink: Tensor | None = None,
    **unsupported: Any,
) -> tuple[Tensor, ...]:
    """The gradients of npu_fusion_attention for query, key, value, pse and sink. The last two are empty if
    those are absent.

    The weights are taken to be `exp(score - softmax_max) / softmax_sum`. `attention_in` is the output, and
    `softmax_in` the empty result.
    """
    refuse(**unsupported, softmax_in=softmax_in is not None and softmax_in.numel() > 0)
    if softmax_max is None or softmax_sum is None or attention_in is None:
        raise ArgumentError("softmax_max, softmax_sum and attention_in must all be given")
    require(
        keep_prob == 1 or offset != _UNKNOWN,
        "offset is -1: a compiled or captured npu_fusion_attention cannot report its dropout",
    )
    position = torch.tensor([seed, offset]) if keep_prob < 1 else None
    options = Options(
        atten_mask, None, position, head_num, input_layout, scale_value, keep_prob, pre_tockens, next_tockens,
        inner_precise, actual_seq_qlen, actual_seq_kvlen, sparse_mode, softmax_layout,
    )  # fmt: skip
    options = _checked(query, key, value, options)
    if keep_prob < 1:
        scores = _count_scores(query, key, options)
        require(numels in (0, _UNKNOWN, scores), f"numels is {numels}, but there are {scores} scores")
    spread_pse = None if pse is None else _for_each_score(pse, query, key, options)
    *gradients, dpse, dsink = _inner_attention_gradients(
        query, key, value, spread_pse, sink, dy, attention_in, softmax_max, softmax_sum, True, *options
    )
    return *gradients, dpse if pse is None else dpse.sum_to_size(pse.shape), dsink


def _as_list(ends: Tensor | None) -> list[int] | None:
    return None if ends is None else ends.tolist()


@composite(
    f"({_INPUTS}, SymInt[]? prefix=None, {_TENSOR_ENDS}, {_MODES}) "
    "-> (Tensor, Tensor, Tensor, Tensor, Tensor, Tensor)"
)
def npu_fusion_attention_v3(*arguments: Any) -> tuple[Tensor, ...]:
    """npu_fusion_attention with CPU tensors for the end offsets, the seed and the offset."""
    ends = slice(14, 16)
    *results, seed, offset, _ = npu_fusion_attention(
        *arguments[: ends.start], *map(_as_list, arguments[ends]), *arguments[ends.stop :]
    )
    return *cast(list[Tensor], results), torch.tensor([seed]), torch.tensor([offset])


@composite(
    f"({_GRADIENT_INPUTS}, Tensor? seed=None, Tensor? offset=None, SymInt[]? prefix=None, {_TENSOR_ENDS}, "
    f"{_MODES}) -> (Tensor, Tensor, Tensor, Tensor, Tensor)"
)
def npu_fusion_attention_grad_v3(*arguments: Any, **options: Any) -> tuple[Tensor, ...]:
    """npu_fusion_attention_grad for npu_fusion_attention_v3."""
    options |= {name: int(options[name]) for name in ("seed", "offset") if name in options}
    options |= {name: _as_list(options.get(name)) for name in ("actual_seq_qlen", "actual_seq_kvlen")}
    return npu_fusion_attention_grad(*arguments, **options)


@kernel(
    "(Tensor self, int[] size, float p, int seed, int offset, *, bool? parallel=True, bool? sync=None) "
    "-> Tensor",
    c_names={"shape": "size", "prob": "p"},
)
def _npu_dropout_gen_mask(
    self: Tensor, size: list[int], p: float, seed: int, offset: int, **_tuning: Any
) -> Tensor:
    """A `dropout_mask` on the device of `self`: a bit for each element of `size`, which is clear with
    probability p.
    """
    mask = self.new_empty((math.prod(size) + 127) // 128 * 16, dtype=torch.uint8)
    aclnn.DropoutGenMaskV2(size, p, seed, offset, torch.float32, mask)
    return mask
