"""Turns one test method into a test for each combination of dtype and format."""

import inspect
import itertools
from collections.abc import Callable
from typing import Any

from torch_npu.testing.common_utils import Test, get_npu_device


def _varying(parameter: str, values: tuple[Any, ...]) -> Callable[[Test], Test]:
    def decorate(test: Test) -> Test:
        vars(test).setdefault("variations", {})[parameter] = values
        return test

    return decorate


def Dtypes(*dtypes: Any) -> Callable[[Test], Test]:
    """The values of the test's `dtype` parameter."""
    return _varying("dtype", dtypes)


def Formats(*formats: int) -> Callable[[Test], Test]:
    """The values of the test's `npu_format` parameter."""
    return _varying("npu_format", formats)


def _bound(test: Test, arguments: dict[str, Any]) -> Test:
    def run(self: Any) -> Any:
        device = inspect.signature(test).parameters.get("device")
        needs_device = device is not None and device.default is device.empty
        return test(self, **arguments, **({"device": get_npu_device()} if needs_device else {}))

    return run


def instantiate_tests(test_class: type) -> type:
    """A class decorator that replaces each test marked with Dtypes or Formats by its combinations."""
    for name, test in list(vars(test_class).items()):
        if variations := getattr(test, "variations", None):
            delattr(test_class, name)
            for values in itertools.product(*variations.values()):
                suffix = "_".join(str(value).removeprefix("torch.") for value in values)
                setattr(
                    test_class, f"{name}_{suffix}", _bound(test, dict(zip(variations, values, strict=True)))
                )
    return test_class
