"""The numbers that stand for dtypes, where a schema says `int`."""

import torch

from torch_npu._operators.refusals import UnsupportedError

FLOATS = (torch.float32, torch.float16, torch.bfloat16)
HALVES = FLOATS[1:]

# torch_npu's own are 256 plus the aclDataType.
NUMBERS = {
    "float32": 256,
    "float16": 257,
    "int8": 258,
    "int32": 259,
    "uint8": 260,
    "bfloat16": 283,
    "int4": 285,
    "hifloat8": 290,
    "float8_e5m2": 291,
    "float8_e4m3fn": 292,
    "float8_e8m0fnu": 293,
    "float4_e2m1fn_x2": 296,
    "float4_e1m2fn_x2": 297,
}

# A torch.dtype arrives as PyTorch's number for it.
_DTYPES = {
    **dict.fromkeys((0, 13, NUMBERS["uint8"]), torch.uint8),
    **dict.fromkeys((1, 12, NUMBERS["int8"]), torch.int8),
    **dict.fromkeys((3, 14, NUMBERS["int32"]), torch.int32),
    **dict.fromkeys((5, NUMBERS["float16"]), torch.float16),
    **dict.fromkeys((6, NUMBERS["float32"]), torch.float32),
    **dict.fromkeys((15, NUMBERS["bfloat16"]), torch.bfloat16),
    **dict.fromkeys((16, NUMBERS["int4"]), torch.quint4x2),
}


def acl_number(dtype: torch.dtype) -> int:
    return NUMBERS[str(dtype).removeprefix("torch.")] - 256


def dtype_of(name: str, number: int | None, *supported: torch.dtype) -> torch.dtype:
    """The dtype that an argument names. None names the first of those supported."""
    dtype = supported[0] if number is None else _DTYPES.get(number)
    if dtype is None or dtype not in supported:
        raise UnsupportedError(
            f"{name} is {dtype or number}, but Foothill supports only {', '.join(map(str, supported))}"
        )
    return dtype
