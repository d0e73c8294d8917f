"""The devices' default generators."""

import functools
from collections.abc import Iterable

import torch

from torch_npu.npu._devices import Device, device_count, existing_index, is_available
from torch_npu.npu._recording import is_recording, run_in_stream_order
from torch_npu.npu.graphs import is_current_stream_capturing

__all__ = [
    "get_rng_state",
    "get_rng_state_all",
    "initial_seed",
    "manual_seed",
    "manual_seed_all",
    "seed",
    "seed_all",
    "set_rng_state",
    "set_rng_state_all",
]


def _default_generator(device: Device = None) -> torch.Generator:
    index = existing_index(device)
    with torch._C._DisableTorchDispatch():  # seeding is real under FakeTensorMode too
        return torch.ops.foothill_bridge.default_generator(index)


def advance_generator(device: Device, words: int) -> list[int]:
    """The seed and offset, as signed numbers, from which an operator may draw so many words."""
    generator = _default_generator(device)
    position = generator.get_state().view(torch.int64).tolist()
    generator.set_offset(generator.get_offset() + (words + 3) // 4 * 4)
    return position


def _require_same_seed_in_capture(generator: torch.Generator, seed: int) -> None:
    if is_current_stream_capturing() and seed % 2**64 != generator.initial_seed():
        raise RuntimeError(f"The seed cannot change to {seed} while a graph is being captured")


def _reseed(device: Device, seed: int) -> None:
    generator = _default_generator(device)
    _require_same_seed_in_capture(generator, seed)
    generator.manual_seed(seed)


def manual_seed(seed: int) -> None:
    if is_available():
        _reseed(None, int(seed))


def manual_seed_all(seed: int) -> None:
    for index in range(device_count()):
        _reseed(index, int(seed))


def seed() -> None:
    if is_available():
        _default_generator().seed()


def seed_all() -> None:
    if is_available():
        manual_seed_all(_default_generator().seed())


def initial_seed() -> int:
    return _default_generator().initial_seed()


def get_rng_state(device: Device = "npu") -> torch.Tensor:
    """The seed and the offset, as 16 bytes."""
    generator = _default_generator(device)
    state = generator.get_state()
    if is_recording():  # so that a captured checkpoint finds its way back in each replay
        run_in_stream_order(lambda: state.copy_(generator.get_state()))
    return state


def get_rng_state_all() -> list[torch.Tensor]:
    return [get_rng_state(index) for index in range(device_count())]


def set_rng_state(new_state: torch.Tensor, device: Device = "npu") -> None:
    generator = _default_generator(device)
    if is_current_stream_capturing():
        _require_same_seed_in_capture(generator, int(new_state.view(torch.int64)[0]))
    run_in_stream_order(functools.partial(generator.set_state, new_state))


def set_rng_state_all(new_states: Iterable[torch.Tensor]) -> None:
    for index, state in enumerate(new_states):
        set_rng_state(state, index)
