"""How an operator says what is wrong with its arguments.

A few phrases are the card's, where tests look for them.
"""

from typing import Any


class ArgumentError(RuntimeError):
    """The operator that the user called puts its name, and the names that it gives its arguments, in the
    message.
    """

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class UnsupportedError(ArgumentError, NotImplementedError):
    pass


def require(condition: Any, reason: str) -> None:
    if not condition:
        raise ArgumentError(reason)


def require_one_of(name: str, value: Any, *choices: Any) -> None:
    if value not in choices:
        raise ArgumentError(f"{name} is {value!r}, but must be {' or '.join(map(repr, choices))}")


def require_rank(name: str, tensor: Any, *ranks: int) -> None:
    if tensor.dim() not in ranks:
        raise ArgumentError(
            f"{name} has shape {list(tensor.shape)}, but must have rank {' or '.join(map(str, ranks))}"
        )


def require_shape(name: str, tensor: Any, *shapes: tuple[int, ...]) -> None:
    if tensor is not None and tuple(tensor.shape) not in shapes:
        wanted = " or ".join(str(list(shape)) for shape in shapes)
        raise ArgumentError(f"{name} has shape {list(tensor.shape)}, but must have shape {wanted}")


def require_dtype(name: str, tensor: Any, *dtypes: Any) -> None:
    if tensor is not None:
        require_one_of(f"{name}'s dtype", tensor.dtype, *dtypes)


def refuse(**arguments: Any) -> None:
    """For arguments that Foothill lacks. None, False and an empty list count as not given."""
    for name, value in arguments.items():
        if value is not None and value is not False and not (isinstance(value, list) and not value):
            shown = f" {value}" if isinstance(value, int | float | str) and value is not True else ""
            raise UnsupportedError(f"Foothill does not support {name}{shown}")
