"""Names for converters to the graph engine.

Here a compiled graph calls the operator itself, so none is run.
"""

from typing import Any, NoReturn


class Tensor:
    """A value in the engine's graph; converters name it in their annotations."""


def custom_op(name: str, *args: Any, **kwargs: Any) -> NoReturn:
    raise NotImplementedError(f"Foothill has no graph engine to add {name} to; call its PyTorch operator")
