"""Defines an operator as torch.ops.npu.X and as torch_npu.X, from one documented function."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

import torch

_Function = TypeVar("_Function", bound=Callable[..., Any])

PUBLIC_OPERATORS: dict[str, Callable[..., Any]] = {}

library = torch.library.Library("npu", "FRAGMENT")
_aten = torch.library.Library("aten", "IMPL")


def _define(function: Callable[..., Any], signature: str) -> str:
    name = function.__name__
    library.define(name + signature, tags=(torch.Tag.pt2_compliant_tag,))
    op = getattr(torch.ops.npu, name)
    op.__doc__ = function.__doc__
    PUBLIC_OPERATORS[name] = op
    return name


def kernel(signature: str, *, takes_cpu: bool = False) -> Callable[[_Function], _Function]:
    """An operator that tracing keeps whole. The function must work on fake tensors too."""

    def register(function: _Function) -> _Function:
        name = _define(function, signature)

        @functools.wraps(function)
        def run(*args: Any, **kwargs: Any) -> Any:
            with torch._C._AutoDispatchBelowAutograd():
                return function(*args, **kwargs)

        def refuse_cpu(*_args: Any, **_kwargs: Any) -> None:
            raise NotImplementedError(
                f"torch_npu.{name} takes npu tensors, but got CPU ones (foothill.torch takes those)"
            )

        library.impl(name, run, "PrivateUse1")
        library.impl(name, run if takes_cpu else refuse_cpu, "CPU")
        torch.library.register_fake(f"npu::{name}", function, lib=library)
        return function

    return register


def composite(signature: str) -> Callable[[_Function], _Function]:
    """An operator written in other operators, from which it gets its derivative."""

    def register(function: _Function) -> _Function:
        library.impl(_define(function, signature), function, "CompositeImplicitAutograd")
        return function

    return register


def aten_kernel(*names: str, key: str = "PrivateUse1") -> Callable[[_Function], _Function]:
    """The npu kernel of aten operators."""

    def register(function: _Function) -> _Function:
        for name in names:
            _aten.impl(name, function, key)
        return function

    return register
