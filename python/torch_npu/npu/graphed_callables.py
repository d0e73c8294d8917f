"""Modules and functions whose forward and backward passes are replayed graphs."""

from collections.abc import Callable
from typing import Any

import torch
from torch.utils import _pytree

from torch_npu.npu.graphs import NPUGraph, graph
from torch_npu.npu.streams import Stream

__all__ = ["make_graphed_callables"]


class _Passes:
    """The two graphs of a callable, and the tensors that they read and write."""

    def __init__(
        self, function: Callable[..., Any], samples: tuple[Any, ...], warm_ups: int, allow_unused: bool
    ) -> None:
        self.parameters = tuple(function.parameters()) if isinstance(function, torch.nn.Module) else ()
        self.arguments = _pytree.tree_leaves(samples)
        self._inputs = (*self.arguments, *self.parameters)
        self._allow_unused = allow_unused
        for _ in range(warm_ups):
            self._differentiate(_pytree.tree_leaves(function(*samples)))
        self.forward, self.backward, stream = NPUGraph(), NPUGraph(), Stream()
        with graph(self.forward, stream=stream):
            outputs, self.layout = _pytree.tree_flatten(function(*samples))
        with graph(self.backward, stream=stream):
            self.output_gradients, self.input_gradients = self._differentiate(outputs)
        # Autograd's record of the capture would tie the parameters to its stream.
        self.outputs = [output.detach() for output in outputs]

    def _differentiate(self, outputs: list[Any]) -> tuple[list[Any], list[Any]]:
        """Returns the gradients of the outputs, which are yet to be filled in, and those of the inputs."""
        seeds = [torch.empty_like(output) if output.requires_grad else None for output in outputs]
        roots = [output for output in outputs if output.requires_grad]
        leaves = [tensor for tensor in self._inputs if tensor.requires_grad]
        if not roots:
            return seeds, [None] * len(self._inputs)
        given = [seed for seed in seeds if seed is not None]
        found = iter(torch.autograd.grad(roots, leaves, given, allow_unused=self._allow_unused))
        return seeds, [next(found) if tensor.requires_grad else None for tensor in self._inputs]

    def __call__(self, *arguments: Any) -> Any:
        given = _pytree.tree_leaves(arguments)
        if len(given) != len(self.arguments):
            raise TypeError(f"The graph was captured with {len(self.arguments)} tensors, not {len(given)}")
        return _pytree.tree_unflatten(_Replay.apply(self, *given, *self.parameters), self.layout)


def _copy_into(kept: list[Any], given: tuple[torch.Tensor, ...]) -> None:
    for target, source in zip(kept, given, strict=False):
        if target is not None and target.data_ptr() != source.data_ptr():
            target.copy_(source)


class _Replay(torch.autograd.Function):
    """As on the card, the results are the graphs' own memory, which the next call overwrites."""

    @staticmethod
    def forward(ctx: Any, passes: _Passes, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        ctx.passes = passes
        _copy_into(passes.arguments, inputs)
        passes.forward.replay()
        return tuple(output.detach() for output in passes.outputs)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        _copy_into(ctx.passes.output_gradients, gradients)
        ctx.passes.backward.replay()
        return None, *(None if kept is None else kept.detach() for kept in ctx.passes.input_gradients)


def _check(function: Callable[..., Any], samples: tuple[Any, ...]) -> None:
    if not all(isinstance(sample, torch.Tensor) for sample in _pytree.tree_leaves(samples)):
        raise TypeError("make_graphed_callables: sample_args may hold only tensors")
    if not isinstance(function, torch.nn.Module):
        return
    if function._forward_hooks or function._forward_pre_hooks or function._backward_hooks:
        raise RuntimeError("make_graphed_callables: a module has hooks. Register them afterwards.")
    if any(buffer.requires_grad for buffer in function.buffers()):
        raise RuntimeError("make_graphed_callables: a module has a buffer that requires a gradient")


def _replace_forward(module: torch.nn.Module, passes: _Passes) -> torch.nn.Module:
    eager, captured_training = module.forward, module.training
    module.forward = lambda *inputs: (passes if module.training == captured_training else eager)(*inputs)
    return module


def make_graphed_callables(
    callables: Any,
    sample_args: tuple[Any, ...],
    num_warmup_iters: int = 3,
    allow_unused_input: bool = False,
    pool: Any = None,
) -> Any:
    """Captures a module or a function, or a tuple of them, each with its tuple of sample tensors."""
    if torch.is_autocast_enabled("npu") and torch.is_autocast_cache_enabled():
        raise RuntimeError("make_graphed_callables: under autocast, pass cache_enabled=False")
    several = isinstance(callables, tuple)
    pairs = list(zip(callables, sample_args, strict=True)) if several else [(callables, sample_args)]
    for function, samples in pairs:
        _check(function, samples)
    graphed: list[Callable[..., Any]] = []
    for function, samples in pairs:
        passes = _Passes(function, samples, num_warmup_iters, allow_unused_input)
        is_module = isinstance(function, torch.nn.Module)
        graphed.append(_replace_forward(function, passes) if is_module else passes)
    return tuple(graphed) if several else graphed[0]
