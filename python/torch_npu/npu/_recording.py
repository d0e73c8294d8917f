"""Records operators in place of running them, so that they can run later on the same memory.

Results get their shapes from meta tensors, and hold nothing until then. Views and allocations do happen at
once.
"""

import dataclasses
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch._ops import OpOverload
from torch.utils._python_dispatch import TorchDispatchMode, _get_current_dispatch_mode_stack
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only

Step = Callable[[], object]

_ALLOCATIONS = {
    "aten::empty",
    "aten::empty_like",
    "aten::empty_strided",
    "aten::new_empty",
    "aten::new_empty_strided",
}
_WITHOUT_WORK = {"aten::record_stream", "aten::is_pinned", "aten::set_", "aten::resize_"}
_COMPOSITE = torch._C.DispatchKey.CompositeImplicitAutograd


class NeedsValuesError(RuntimeError):
    """The host would have to wait for work that has only been recorded."""


def _is_npu(value: object) -> bool:
    device = value.device if isinstance(value, Tensor) else value
    return isinstance(device, torch.device) and device.type == "npu"


def _as_recorded(value: Any) -> Any:
    """An alias, whose shape the program cannot change.

    The card reads ordinary host memory at once, and pinned memory later.
    """
    if not isinstance(value, Tensor):
        return value
    return value.detach() if _is_npu(value) or value.is_pinned() else value.clone()


@dataclasses.dataclass
class Call:
    op: OpOverload
    args: list[Any]
    kwargs: dict[str, Any]
    results: list[Tensor | None]  # where each one goes, unless it is an argument or no tensor

    def __call__(self) -> None:
        for kept, fresh in zip(self.results, tree_leaves(self.op(*self.args, **self.kwargs)), strict=True):
            if kept is not None:
                kept.copy_(fresh)
            _wait_if_collective(self.op, fresh)

    def replace(self, name: str, value: Any) -> None:
        """Does nothing if the operator has no such argument."""
        for position, argument in enumerate(self.op._schema.arguments):
            if argument.name == name:
                value = list(value) if isinstance(value, list) else _as_recorded(value)
                if argument.kwarg_only:
                    self.kwargs[name] = value
                else:
                    self.args[position] = value


@dataclasses.dataclass
class TaskGroup:
    """Steps of a graph that can be replaced after its capture."""

    steps: list[Step] = dataclasses.field(default_factory=list)

    def __call__(self) -> None:
        for step in self.steps:
            step()


def _wait_if_collective(op: OpOverload, result: object) -> None:
    if op.namespace == "c10d" and isinstance(result, torch.ScriptObject):
        torch.distributed.Work.unbox(result).wait()


def _stand_in_on_meta(value: Any) -> Any:
    if isinstance(value, Tensor) and (_is_npu(value) or value.dim() > 0):
        return torch.empty_strided(value.shape, value.stride(), dtype=value.dtype, device="meta")
    return torch.device("meta") if _is_npu(value) else None if isinstance(value, torch.Generator) else value


def _stand_in_as_copy(value: Any) -> Any:
    return value.clone() if isinstance(value, Tensor) else value


def _try_on_stand_ins(op: OpOverload, arguments: Any) -> tuple[Any, Any]:
    """The stand-ins and their results. They are copies if the operator has no rule for its shapes."""
    if op.namespace != "c10d":
        args, kwargs = stand_ins = tree_map(_stand_in_on_meta, arguments)
        try:
            return stand_ins, op(*args, **kwargs)
        except RuntimeError as error:
            if torch.Tag.dynamic_output_shape in op.tags:
                raise NeedsValuesError(f"the shape of {op}'s result depends on values") from error
            if not isinstance(error, NotImplementedError) and "no fake impl" not in str(error):
                raise
    args, kwargs = stand_ins = tree_map(_stand_in_as_copy, arguments)
    return stand_ins, op(*args, **kwargs)


def _predict(op: OpOverload, args: Any, kwargs: Any) -> tuple[Any, list[Tensor | None]]:
    """The results to hand the program, and Call.results."""
    given = tree_leaves((args, kwargs))
    stand_ins, predicted = _try_on_stand_ins(op, (args, kwargs))
    originals = {id(stand_in): value for stand_in, value in zip(tree_leaves(stand_ins), given, strict=True)}
    device = next(value for value in (kwargs.get("device"), *given) if _is_npu(value))
    fresh: dict[int, Tensor] = {}

    def allocate(result: Tensor) -> Tensor:
        if (argument := originals.get(id(result))) is not None:
            return argument if argument.shape == result.shape else argument.resize_(result.shape)
        place = getattr(device, "device", device)
        return fresh.setdefault(
            id(result), torch.empty_strided(result.shape, result.stride(), dtype=result.dtype, device=place)
        )

    results = tree_map_only(Tensor, allocate, predicted)
    for result in tree_leaves(predicted):
        _wait_if_collective(op, result)
    return results, [_as_recorded(fresh.get(id(result))) for result in tree_leaves(predicted)]


def _require_no_wait(op: OpOverload, args: Any, kwargs: Any) -> None:
    if op is torch.ops.aten.copy_.default:
        waits = not _is_npu(args[0]) and not (args[0].is_pinned() and args[2:] == (True,))
    else:
        waits = torch.Tag.data_dependent_output in op.tags or not _is_npu(
            kwargs.get("device") or torch.device("npu")
        )
    if waits:
        raise NeedsValuesError(f"{op} brings values to the host")


class Recorder(TorchDispatchMode):
    """While it is entered, the thread's npu operators are added to `steps`."""

    def __init__(self) -> None:
        super().__init__()
        self.steps: list[Step] = []

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # which would import the compiler

    def is_active(self) -> bool:
        return True

    def add(self, step: Step) -> None:
        self.steps.append(step)

    def wait_for_values(self, reason: str) -> None:
        raise RuntimeError(f"A graph is being captured, so nothing has run yet, but {reason}")

    def stream_for_extension(self, usual: int) -> int:
        """The aclrtStream on which C++ code is about to launch."""
        self.wait_for_values("a C++ extension launches work")
        return usual

    def note_allocation(self, tensor: Tensor) -> None:
        pass

    def __torch_dispatch__(self, op: OpOverload, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if any(kind not in (Tensor, torch.nn.Parameter) for kind in types):
            return NotImplemented
        if op is torch.ops.foothill_bridge.start_launch.default and self.is_active():
            return self.stream_for_extension(op(*args))
        if op._schema.name in _ALLOCATIONS:
            self.note_allocation(result := op(*args, **kwargs))
            return result
        if not self.is_active() or not any(map(_is_npu, tree_leaves((args, kwargs)))):
            return op(*args, **kwargs)
        if (
            torch._C._dispatch_has_kernel_for_dispatch_key(op.name(), _COMPOSITE)
            and op.namespace != "foothill_bridge"
        ):
            with self:
                return op._op_dk(_COMPOSITE, *args, **kwargs)
        if (
            op.is_view
            or torch.Tag.inplace_view in op.tags
            or op._schema.name in _WITHOUT_WORK
            or op.namespace == "foothill_bridge"
        ):
            return op(*args, **kwargs)
        try:
            _require_no_wait(op, args, kwargs)
            results, places = _predict(op, args, kwargs)
        except NeedsValuesError as error:
            self.wait_for_values(str(error))
            return op(*args, **kwargs)
        self.add(Call(op, list(tree_map(_as_recorded, args)), tree_map(_as_recorded, kwargs), places))
        return results


def current_recorder() -> Recorder | None:
    modes = reversed(_get_current_dispatch_mode_stack())
    return next((mode for mode in modes if isinstance(mode, Recorder) and mode.is_active()), None)


def is_recording() -> bool:
    return current_recorder() is not None


def run_in_stream_order(step: Step) -> None:
    if recorder := current_recorder():
        recorder.add(step)
    else:
        step()
