"""Checks and times one workload."""

import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import language
import peers
import torch
from native import Native

PEERS = ("eager", "compile", "onednn")
# Longer than OpenMP's threads spin, so that one contender's idle threads do not slow the next.
PAUSE_SECONDS = 0.02


@dataclass
class Result:
    name: str
    seconds: dict[str, float]
    bytes_moved: int
    chunks: int
    workspace: int

    def over_floor(self, contender: str) -> float:
        return self.seconds[contender] / self.seconds["floor"]

    def speedup(self) -> float | None:
        """Over the best peer, if there is one."""
        best = min((self.seconds[peer] for peer in PEERS if peer in self.seconds), default=None)
        return best and best / self.seconds["foothill"]


def _turn(run: Callable[[], object], budget: float = 0.03) -> float:
    """The median of the runs that fit the budget, leaving out the first unless it is the only one."""
    time.sleep(PAUSE_SECONDS)
    seconds: list[float] = []
    while sum(seconds) < budget or (len(seconds) < 2 and seconds[0] < budget):
        start = time.perf_counter()
        run()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:] or seconds)


class DisagreementError(RuntimeError):
    pass


def _require_agreement(who: str, operator: str, outputs: peers.Tensors, expected: peers.Tensors) -> None:
    for name, output in outputs.items():
        actual, wanted = output.float(), expected[name].float()
        if operator == "RReluTraining":  # Generators differ, so random slopes agree only on average.
            actual, wanted = actual.mean(), wanted.mean()
        difference = torch.where(actual == wanted, 0, actual - wanted).abs().max().item()
        error = difference and difference / wanted.nan_to_num(posinf=0, neginf=0).abs().max().item()
        # Loose, because PyTorch's bfloat16 layer norm backward is itself 9% off in its column sums.
        if not error < (0.15 if expected[name].dtype == torch.bfloat16 else 0.03):
            raise DisagreementError(f"{who} disagrees with Foothill on {name} of {operator}, by {error:.1%}")


def _fastest(
    formulations: list[peers.Formulation], operator: str, tensors: peers.Tensors, native: Native
) -> Callable[[], object]:
    timed: list[tuple[float, int, Callable[[], object]]] = []
    for formulation in formulations:
        # Where the operator writes over an input, each starts from the same copy of it.
        own = {name: tensor.clone() if name.endswith("Ref") else tensor for name, tensor in tensors.items()}
        native.run("foothill")
        try:
            _require_agreement(formulation.__name__, operator, formulation(own), tensors)
        except NotImplementedError:
            continue
        except DisagreementError as error:
            if len(formulations) == 1:
                raise
            print(f"\n  left out: {error}", file=sys.stderr)
            continue
        run = partial(formulation, tensors)
        timed.append((_turn(run) if len(formulations) > 1 else 0, len(timed), run))
    return min(timed)[2]


def measure(native: Native, name: str, rounds: int, with_compile: bool) -> Result:
    operator = name.split("/")[1]
    workload = native.open(name)
    tensors = workload.tensors
    contenders: dict[str, Callable[[], object]] = {"foothill": partial(native.run, "foothill")}
    if workload.peer:
        eager = [peers.from_expression(workload.peer, workload.outputs)]
    else:
        eager = (language.EAGER if name.startswith("language/") else peers.EAGER)[operator]
    if eager:
        contenders["eager"] = _fastest(eager, operator, tensors, native)
    if eager and with_compile:
        torch.compiler.reset()
        compiled = [torch.compile(f, dynamic=False) for f in peers.COMPILED[operator] or eager]
        contenders["compile"] = _fastest(compiled, operator, tensors, native)
    if workload.has_onednn:
        written = [key for key in ("out", "gradInputOut", "sum", "squareSum") if key in tensors]
        expected: peers.Tensors = {key: tensors[key].clone() for key in written}
        for key in written:
            tensors[key].zero_()
        native.run("onednn")
        _require_agreement("oneDNN", operator, {key: tensors[key] for key in written}, expected)
        contenders["onednn"] = partial(native.run, "onednn")
    contenders["floor"] = partial(native.run, "floor")
    native.run("floor")

    turns: dict[str, list[float]] = {contender: [] for contender in contenders}
    for _ in range(rounds):
        for contender, run in contenders.items():
            turns[contender].append(_turn(run))
    seconds = {contender: statistics.median(values) for contender, values in turns.items()}
    return Result(name, seconds, workload.bytes_moved, workload.chunks, workload.workspace)
