"""Routes torch.compile's default backend, and the Ascend backend names, for graphs that use an npu.

Importing the compiler takes seconds, so this module leaves that until something is compiled.
"""

import functools
import warnings
from collections.abc import Callable
from typing import Any

import torch

# The adapter relies on Inductor's private interfaces, and has been tested with these versions.
_INDUCTOR_VERSIONS = ((2, 13), (2, 16))


def _uses_npu(graph: torch.fx.GraphModule, inputs: list[Any]) -> bool:
    nodes = (
        node
        for part in graph.modules()
        if isinstance(part, torch.fx.GraphModule)
        for node in part.graph.nodes
    )
    values = torch.utils._pytree.tree_leaves([inputs, [node.meta.get("example_value") for node in nodes]])
    return any(isinstance(value, torch.Tensor) and value.device.type == "npu" for value in values)


def _compile_for_npu(
    graph: torch.fx.GraphModule, inputs: list[Any], config: dict[str, Any]
) -> Callable[..., Any]:
    oldest, newest = _INDUCTOR_VERSIONS
    if oldest <= tuple(int(part) for part in torch.__version__.split(".")[:2]) <= newest:
        from torch_npu import _inductor

        return _inductor.compile_graph(graph, inputs, config)
    warnings.warn(
        f"Foothill does not know PyTorch {torch.__version__}'s Inductor, and compiles with aot_eager instead",
        stacklevel=2,
    )
    return torch._dynamo.lookup_backend("aot_eager")(graph, inputs)


def backend(graph: torch.fx.GraphModule, inputs: list[Any], **_card_options: Any) -> Callable[..., Any]:
    """The Dynamo backends "npu", "npugraph_ex" and "npugraphs". They ignore options, which tune the card."""
    return _compile_for_npu(graph, inputs, {})


def install() -> None:
    wrapper = torch._TorchCompileInductorWrapper
    compile_elsewhere = wrapper.__call__

    @functools.wraps(compile_elsewhere)
    def compile_anywhere(self: Any, graph: Any, inputs: list[Any], **options: Any) -> Callable[..., Any]:
        if not _uses_npu(graph, inputs):
            return compile_elsewhere(self, graph, inputs, **options)
        return _compile_for_npu(graph, inputs, {**self.config, **(options.get("config_patches") or {})})

    wrapper.__call__ = compile_anywhere  # type: ignore[method-assign,assignment]
