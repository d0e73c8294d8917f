"""Defines an operator as torch.ops.npu.X and as torch_npu.X, from one documented function.

PyTorch leaves out the arguments that have their default values. So a function's `**unsupported` gets exactly
the keywords that it does not name and that a caller has set.
"""

import functools
import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

import torch
from torch import Tensor

from torch_npu._operators.refusals import ArgumentError

_Function = TypeVar("_Function", bound=Callable[..., Any])

PUBLIC_OPERATORS: dict[str, Callable[..., Any]] = {}

_libraries = {namespace: torch.library.Library(namespace, "FRAGMENT") for namespace in ("npu", "atb")}
_aten = torch.library.Library("aten", "IMPL")


class _Definition:
    """A function named `npu_x__out` is the overload `out` of npu_x. One named `_inner_x` is not public."""

    def __init__(
        self, function: Callable[..., Any], signature: str, namespace: str, c_names: Mapping[str, str]
    ) -> None:
        self.function, self.c_names = function, c_names
        self.name, _, overload = function.__name__.partition("__")
        self.library = _libraries[namespace]
        self.library.define(
            f"{self.name}{'.' if overload else ''}{overload}{signature}", tags=(torch.Tag.pt2_compliant_tag,)
        )
        self.packet = getattr(getattr(torch.ops, namespace), self.name)
        self.op = getattr(self.packet, overload or "default")
        self.op.__doc__ = function.__doc__
        if not overload:
            self.packet.__doc__, self.packet.__wrapped__ = function.__doc__, function
        if not self.name.startswith("_inner"):
            PUBLIC_OPERATORS[self.name] = self.packet

    def _in_own_words(self, reason: str) -> str:
        names = {argument.name for argument in self.op._schema.arguments}

        def translate(word: re.Match[str]) -> str:
            snake = re.sub(
                "[A-Z]", lambda capital: f"_{capital[0].lower()}", re.sub("(Ref|Optional)$", "", word[0])
            )
            return self.c_names.get(word[0], snake if snake in names else word[0])

        return re.sub(r"\b[a-z]\w*", translate, reason) if reason.startswith("aclnn") else reason

    def call(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return self.function(*args, **kwargs)
        except ArgumentError as error:
            error.args = (f"{self.name}: {self._in_own_words(error.reason)}",)
            raise


def _attach_derivative(op: Any, backward: Callable[..., Any]) -> None:
    names = [argument.name for argument in op._schema.arguments if not argument.kwarg_only]
    _gradient, *parameters = inspect.signature(backward).parameters.values()
    wanted = {parameter.name for parameter in parameters}
    if parameters and parameters[-1].kind is inspect.Parameter.VAR_KEYWORD:
        wanted |= set(names)

    def save(ctx: Any, inputs: tuple[Any, ...], output: Any, keyword_only_inputs: Any = None) -> None:
        results = output if isinstance(output, tuple) else (output,)
        ctx.mark_non_differentiable(*results[1:])
        known = dict(zip(names, inputs, strict=True)) | {
            f"result{i}": value for i, value in enumerate(results)
        }
        known |= {f"{name}_shape": value.shape for name, value in known.items() if isinstance(value, Tensor)}
        tensors = {
            name: value for name, value in known.items() if name in wanted and isinstance(value, Tensor)
        }
        ctx.save_for_backward(*tensors.values())
        ctx.tensor_names = list(tensors)
        ctx.others = {name: value for name, value in known.items() if name in wanted and name not in tensors}

    def differentiate(ctx: Any, gradient: Tensor, *_: Tensor) -> tuple[Tensor | None, ...]:
        arguments = ctx.others | dict(zip(ctx.tensor_names, ctx.saved_tensors, strict=True))
        needs = ctx.needs_input_grad
        if "needs" in wanted:
            arguments["needs"] = {name for name, need in zip(names, needs, strict=False) if need is True}
        found = backward(gradient, **arguments)
        leading = found if isinstance(found, tuple) else (found,)
        return tuple(leading[i] if i < len(leading) and need else None for i, need in enumerate(needs))

    torch.library.register_autograd(op, differentiate, setup_context=save)


def no_second_derivative(_gradient: Tensor) -> Tensor:
    raise NotImplementedError(
        "Foothill's fused operators have no second derivative; use PyTorch's own for that"
    )


def kernel(
    signature: str,
    *,
    backward: Callable[..., Any] | None = None,
    c_names: Mapping[str, str] = {},
    takes_cpu: bool = False,
    namespace: str = "npu",
) -> Callable[[_Function], _Function]:
    """An operator that tracing keeps whole. The function must work on fake tensors too.

    Args:
        backward: Takes the first result's gradient, and returns those of the leading inputs. Its other
            parameters say by their names what is kept for it: an input, `result0` and so on, `<input>_shape`,
            or `needs`, the inputs that want a gradient.
        c_names: The C operator's names for arguments, where they are not just the camel case of these.
    """

    def register(function: _Function) -> _Function:
        definition = _Definition(function, signature, namespace, c_names)
        name = definition.name

        def run(*args: Any, **kwargs: Any) -> Any:
            if (
                backward and torch.autograd.forward_ad._current_level >= 0
            ):  # PyTorch would drop the tangents without a word
                raise NotImplementedError(f"{name} has no forward-mode derivative")
            with torch._C._AutoDispatchBelowAutograd():
                return definition.call(*args, **kwargs)

        def refuse_cpu(*_args: Any, **_kwargs: Any) -> None:
            raise NotImplementedError(
                f"torch_npu.{name.removeprefix('_inner_')} takes npu tensors, but got CPU ones "
                "(foothill.torch takes those)"
            )

        definition.library.impl(definition.op, run, "PrivateUse1")
        definition.library.impl(definition.op, run if takes_cpu else refuse_cpu, "CPU")
        torch.library.register_fake(definition.op, functools.partial(definition.call), lib=definition.library)
        if backward:
            _attach_derivative(definition.op, backward)
        return cast(_Function, definition.packet)

    return register


def composite(
    signature: str, *, c_names: Mapping[str, str] = {}, namespace: str = "npu"
) -> Callable[[_Function], _Function]:
    """An operator written in other operators, from which it gets its derivative.

    One that returns what it writes to is such a wrapper of an inner kernel, since torch.compile cannot keep
    it whole.
    """

    def register(function: _Function) -> _Function:
        definition = _Definition(function, signature, namespace, c_names)
        definition.library.impl(definition.op, definition.call, "CompositeImplicitAutograd")
        return cast(_Function, definition.packet)

    return register


def take_results_as_list(packet: Any) -> None:
    """Lets an `out` overload with several results be called with `out=[...]`."""
    names = [argument.name for argument in packet.out._schema.arguments if argument.is_out]

    def spread(call: Callable[..., Any], *args: Any, out: list[Tensor] | None = None, **kwargs: Any) -> Any:
        return call(*args, **kwargs, **({} if out is None else dict(zip(names, out, strict=True))))

    for target in (packet, packet.out):
        target._op = functools.partial(spread, target._op)


def aten_kernel(*names: str, key: str = "PrivateUse1") -> Callable[[_Function], _Function]:
    """The npu kernel of aten operators."""

    def register(function: _Function) -> _Function:
        for name in names:
            _aten.impl(name, function, key)
        return function

    return register
