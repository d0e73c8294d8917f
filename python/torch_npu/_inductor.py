"""Inductor for the npu: compiles each graph as a CPU graph, and runs it on aliases of its inputs."""

import copy
import functools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch._inductor.compile_fx import compile_fx, compile_fx_inner
from torch._ops import OpOverload
from torch._subclasses.fake_tensor import FakeTensor, in_kernel_invocation_manager
from torch.fx import GraphModule
from torch.utils._pytree import tree_leaves, tree_map

from torch_npu import npu

_bridge = torch.ops.foothill_bridge
_stand_ins = torch.library.Library("foothill_on_npu", "DEF")
_CPU = torch.device("cpu")


def _is_npu(value: object) -> bool:
    device = value.device if isinstance(value, Tensor) else value
    return isinstance(device, torch.device) and device.type == "npu"


def _fake_on(device: torch.device, fake: FakeTensor) -> FakeTensor:
    with torch.utils._python_dispatch._disable_current_modes(), in_kernel_invocation_manager(fake.fake_mode):
        meta = torch.ops.aten.alias(fake.detach())
    return FakeTensor(fake.fake_mode, meta, device)


def _on_cpu(value: Any) -> Any:
    if not _is_npu(value):
        return value
    if isinstance(value, FakeTensor):
        return _fake_on(_CPU, value)
    return _bridge.alias_on_cpu(value.detach()) if isinstance(value, Tensor) else _CPU


def _on_npu(value: Any) -> Any:
    if isinstance(value, FakeTensor):
        return _fake_on(torch.device("npu"), value)
    if isinstance(value, Tensor):
        return _bridge.alias_on_npu(value, -1)
    return torch.device("npu") if isinstance(value, torch.device) else value


def _needs_npu(op: OpOverload) -> bool:
    """Whether an operator has no CPU kernel, or draws from the npu's generator."""
    if op.namespace == "aten" and torch.Tag.nondeterministic_seeded in op.tags:
        return op is not torch.ops.aten._scaled_dot_product_flash_attention_for_cpu.default  # has no dropout
    has_kernel = functools.partial(torch._C._dispatch_has_computed_kernel_for_dispatch_key, op.name())
    return op.namespace in ("npu", "atb") or (
        torch._C._dispatch_has_kernel(op.name()) and not has_kernel("CPU")
    )


@functools.cache
def _stand_in_for(op: OpOverload) -> OpOverload:
    """An operator on CPU tensors, opaque to Inductor, that runs `op` on their npu aliases."""
    name = op.name().replace("::", "_").replace(".", "_")
    schema = str(op._schema)
    tags = {torch.Tag.needs_exact_strides} | ({torch.Tag.nondeterministic_seeded} & set(op.tags))
    _stand_ins.define(name + schema[schema.index("(") :], tags=tuple(tags))

    def run(*args: Any, **kwargs: Any) -> Any:
        args, kwargs = tree_map(_on_npu, (args, kwargs))
        return tree_map(_on_cpu, op(*args, **kwargs))

    _stand_ins.impl(name, run, "CompositeExplicitAutograd")
    torch.library.register_fake(f"foothill_on_npu::{name}", run)
    return getattr(torch.ops.foothill_on_npu, name).default


def _relabel(module: GraphModule, relabel_value: Callable[[Any], Any]) -> GraphModule:
    def reachable(op: Any) -> Any:
        return _stand_in_for(op) if isinstance(op, OpOverload) and _needs_npu(op) else op

    graph = copy.deepcopy(module.graph)
    attributes = {}
    for node in graph.nodes:
        if node.op == "get_attr":
            value = functools.reduce(getattr, node.target.split("."), module)
            is_subgraph = isinstance(value, GraphModule)
            attributes[node.target] = _relabel(value, relabel_value) if is_subgraph else relabel_value(value)
        if any(map(_is_npu, tree_leaves(node.meta.get("val")))):
            node.target = reachable(node.target)
            node.args = tuple(
                map(reachable, node.args)
            )  # wrappers of mutating operators take them as arguments
        node.args, node.kwargs = torch.fx.node.map_aggregate((node.args, node.kwargs), relabel_value)
        if "val" in node.meta:
            node.meta["val"] = tree_map(relabel_value, node.meta["val"])
    relabelled = GraphModule(attributes, graph)
    relabelled.meta.update(module.meta)
    return relabelled


def _npu_index(value: object) -> int | None:
    return value.device.index if isinstance(value, Tensor) and _is_npu(value) else None


def _compile_as_cpu(module: GraphModule, inputs: list[Any], **options: Any) -> Callable[[list[Any]], Any]:
    values = tree_leaves([node.meta.get("val") for node in module.graph.nodes])
    devices = {_npu_index(value) for value in values} - {None}
    if len(devices) > 1:
        return torch._functorch.aot_autograd.make_boxed_func(module)  # one label cannot stand for two devices
    device = devices.pop() if devices else None
    results: Any = module.graph.output_node().args[0]
    result_devices = [_npu_index(getattr(node, "meta", {}).get("val")) for node in results]

    with torch.utils._python_dispatch._disable_current_modes():
        relabelled, cpu_inputs = _relabel(module, _on_cpu), [_on_cpu(value) for value in inputs]
    compiled = compile_fx_inner(relabelled, cpu_inputs, **options)

    def run(arguments: list[Any]) -> list[Any]:
        aliases = [_on_cpu(argument) for argument in arguments]
        arguments.clear()  # the boxed convention: lets the graph free its inputs as it goes
        with npu.device(device):
            outputs = compiled(aliases)
        return [
            output if index is None else _bridge.alias_on_npu(output, index)
            for output, index in zip(outputs, result_devices, strict=True)
        ]

    run._boxed_call = True  # type: ignore[attr-defined]
    return run


def compile_graph(graph: GraphModule, inputs: list[Any], config: dict[str, Any]) -> Callable[..., Any]:
    # Random operators stay whole, so that they draw from the npu's generator as they do uncompiled.
    config = {**config, "fallback_random": True, "triton.cudagraphs": False}
    # That cache would store the CPU graph without the aliasing around it.
    with torch._functorch.config.patch(enable_autograd_cache=False):
        return compile_fx(graph, inputs, inner_compile=_compile_as_cpu, config_patches=config)  # type: ignore
