"""Rotary position embeddings: `x * cos + rotate(x) * sin`.

`rotate` turns each pair (a, b) into (-b, a). The mode "half" pairs the two halves of a head, and "interleave"
neighbours.
"""

from typing import Any

from torch import Tensor

from torch_npu._operators import aclnn
from torch_npu._operators.refusals import refuse, require, require_one_of, require_rank, require_shape
from torch_npu._operators.registry import composite, kernel, no_second_derivative

_MODES = ("half", "interleave")
_WIDEST_HEAD = 894
_TABLE_NAMES = {"x": "self", "cos": "r1", "sin": "r2", "dy": "grad"}


def _mode_number(rotary_mode: str) -> int:
    require(
        rotary_mode in _MODES,
        f"The rotary_mode of npu_rotary_mul should be half or interleave, but got {rotary_mode!r}",
    )
    return _MODES.index(rotary_mode)


def _check_heads(x: Tensor, cos: Tensor, sin: Tensor) -> None:
    require_rank("self", x, 3, 4)
    require(
        x.shape[-1] <= _WIDEST_HEAD, f"self has shape {list(x.shape)}, but its last size must be under 896"
    )
    for name, table in (("r1", cos), ("r2", sin)):
        require_rank(name, table, x.dim())
        require_shape(name, table, (*cos.shape[:-1], x.shape[-1]))


@kernel(
    "(Tensor grad, Tensor? self, Tensor r1, Tensor r2, str rotary_mode) -> (Tensor, Tensor, Tensor)",
    backward=no_second_derivative,
)
def _inner_rotary_gradients(
    grad: Tensor, self: Tensor | None, r1: Tensor, r2: Tensor, rotary_mode: str
) -> tuple[Tensor, ...]:
    """Without `self`, the tables' gradients are empty."""
    _check_heads(grad, r1, r2)
    dx, dcos, dsin = (
        grad.new_empty(grad.shape),
        *(grad.new_empty(0 if self is None else r1.shape) for _ in range(2)),
    )
    aclnn.RotaryPositionEmbeddingGrad(
        grad, r1.to(grad.dtype), r2.to(grad.dtype), self, _mode_number(rotary_mode), dx, dcos, dsin
    )
    return dx, dcos.to(r1.dtype), dsin.to(r2.dtype)


@composite(
    "(Tensor grad, Tensor self, Tensor r1, Tensor r2, str rotary_mode='half') -> (Tensor, Tensor, Tensor)",
    c_names=_TABLE_NAMES,
)
def npu_rotary_mul_backward(
    grad: Tensor, self: Tensor, r1: Tensor, r2: Tensor, rotary_mode: str = "half"
) -> tuple[Tensor, ...]:
    """The gradients of npu_rotary_mul for its three tensors."""
    return _inner_rotary_gradients(grad.to(self.dtype), self, r1, r2, rotary_mode)


def _differentiate(
    grad: Tensor, self: Tensor, r1: Tensor, r2: Tensor, rotary_mode: str, needs: set[str]
) -> tuple[Tensor, ...]:
    return _inner_rotary_gradients(grad, self if needs - {"self"} else None, r1, r2, rotary_mode)


@kernel(
    "(Tensor self, Tensor r1, Tensor r2, str rotary_mode='half', Tensor? rotate=None) -> Tensor",
    backward=_differentiate,
    c_names=_TABLE_NAMES,
)
def npu_rotary_mul(
    self: Tensor, r1: Tensor, r2: Tensor, rotary_mode: str = "half", rotate: Tensor | None = None
) -> Tensor:
    """Rotates `self` by the cosines r1 and the sines r2, which broadcast to it and are first cast to its
    dtype.
    """
    refuse(rotate=rotate)
    _check_heads(self, r1, r2)
    out = self.new_empty(self.shape)
    aclnn.RotaryPositionEmbedding(self, r1.to(self.dtype), r2.to(self.dtype), _mode_number(rotary_mode), out)
    return out


@kernel("(Tensor(a!) query, Tensor(b!) key, Tensor cos, Tensor sin, int layout, str rotary_mode) -> ()")
def _inner_npu_apply_rotary_pos_emb(*arguments: Any) -> None:
    aclnn.ApplyRotaryPosEmbV2(*arguments)


@composite(
    "(Tensor query, Tensor key, Tensor cos, Tensor sin, str layout='BSND', str rotary_mode='half') "
    "-> (Tensor, Tensor)"
)
def npu_apply_rotary_pos_emb(
    query: Tensor, key: Tensor, cos: Tensor, sin: Tensor, layout: str = "BSND", rotary_mode: str = "half"
) -> tuple[Tensor, Tensor]:
    """Rotates `query` and `key` in place, and returns them.

    The layout is "BSND" or "TND", and heads are 64 or 128 wide.
    """
    number = {"SBND": 2, "BNSD": 3, "TND": 4}.get(layout, 1)
    _inner_npu_apply_rotary_pos_emb(
        query.detach(), key.detach(), cos.detach(), sin.detach(), number, rotary_mode
    )
    return query, key


@kernel("(Tensor x, Tensor cos, Tensor sin) -> Tensor")
def npu_interleave_rope(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    """Moves the even elements of each head of x (B, N, S, 64) before the odd ones, and then rotates its
    halves.
    """
    out = x.new_empty(x.shape)
    aclnn.InterleaveRope(x, cos, sin, out)
    return out


@kernel(
    "(Tensor positions, Tensor query, Tensor key, Tensor cos_sin_cache, int head_size, *, "
    "int[]? mrope_section=None, str? rotary_mode='half', str? cache_mode='default') -> (Tensor, Tensor)"
)
def npu_mrope(
    positions: Tensor,
    query: Tensor,
    key: Tensor,
    cos_sin_cache: Tensor,
    head_size: int,
    *,
    mrope_section: list[int] | None = None,
    rotary_mode: str | None = "half",
    cache_mode: str | None = "default",
) -> tuple[Tensor, Tensor]:
    """Rotates the heads of `query` and `key` (T, heads * head_size) by the rows of the cache that `positions`
    picks.

    With sections, `positions` has a row for each, and each section of the angles follows its own.
    """
    require_one_of("rotary_mode", rotary_mode, *_MODES, "interleaved", None)
    require(
        cache_mode in ("default", "interleave", None),
        f"cache_mode only support default or interleave, but is {cache_mode!r}",
    )
    results = query.new_empty(query.shape), key.new_empty(key.shape)
    modes = rotary_mode in ("half", None), int(cache_mode == "interleave")
    aclnn.RopeWithSinCosCacheV2(
        positions, query, key, cos_sin_cache, mrope_section, head_size, *modes, *results
    )
    return results
