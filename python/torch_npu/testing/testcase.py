"""The base class of tests written for torch_npu."""

import math
import numbers
import os
import random
import sys
import unittest
from collections.abc import Iterable, Mapping
from typing import Any

import expecttest
import numpy as np
import torch

from torch_npu.testing.common_utils import set_npu_device

_COMPARABLE_DTYPES = {
    "bool",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "float16",
    "float32",
    "float64",
}


def run_tests() -> None:
    unittest.main(argv=sys.argv)


class TestCase(expecttest.TestCase):
    precision = 1e-5
    exact_dtype = False
    npu_device: str

    @classmethod
    def setUpClass(cls) -> None:
        cls.npu_device = set_npu_device()

    def setUp(self) -> None:
        seed = int(os.environ.get("SEED", "666"))
        torch.manual_seed(seed)
        random.seed(seed)

    def assertEqual(
        self,
        x: Any,
        y: Any,
        prec: float | str | None = None,
        message: str = "",
        allow_inf: bool = False,
        exact_dtype: bool | None = None,
        *,
        msg: str | None = None,
    ) -> None:
        """Tensors and numbers may differ by `prec`; containers are compared member by member."""
        message = prec if isinstance(prec, str) else msg or message
        bound = self.precision if prec is None or isinstance(prec, str) else prec
        exact_dtype = self.exact_dtype if exact_dtype is None else exact_dtype

        def compare(left: Any, right: Any) -> None:
            self.assertEqual(left, right, bound, message, allow_inf, exact_dtype)

        if isinstance(x, torch.Tensor) and isinstance(y, numbers.Number | np.bool_):
            compare(x.item(), y)
        elif isinstance(y, torch.Tensor) and isinstance(x, numbers.Number | np.bool_):
            compare(x, y.item())
        elif all(isinstance(value, torch.Tensor | np.ndarray) for value in (x, y)):
            left, right = (v if isinstance(v, torch.Tensor) else torch.from_numpy(v.copy()) for v in (x, y))
            if exact_dtype:
                super().assertEqual(left.dtype, right.dtype, message or None)
            self._assert_tensors_close(left, right, bound, message, allow_inf)
        elif isinstance(x, numbers.Complex) and isinstance(y, numbers.Complex):
            self._assert_numbers_close(x, y, bound, message, allow_inf)
        elif isinstance(x, Mapping) and isinstance(y, Mapping):
            super().assertEqual(set(x), set(y), message or None)
            compare([x[key] for key in x], [y[key] for key in x])
        elif all(
            isinstance(v, Iterable) and not isinstance(v, str | bytes | set | frozenset) for v in (x, y)
        ):
            x, y = list(x), list(y)
            super().assertEqual(len(x), len(y), f"the lengths differ. {message}")
            for pair in zip(x, y, strict=True):
                compare(*pair)
        else:
            super().assertEqual(x, y, message or None)

    def assertAlmostEqual(
        self,
        x: Any,
        y: Any,
        places: int | None = None,
        msg: Any = None,
        delta: Any = None,
        allow_inf: bool = False,
    ) -> None:  # type: ignore[override]
        """assertEqual, within `delta` or so many decimal places."""
        self.assertEqual(x, y, delta if places is None else 10**-places, msg or "", allow_inf)

    def assertNotEqual(
        self, x: Any, y: Any, prec: float | str | None = None, message: str = "", *, msg: str | None = None
    ) -> None:
        """Passes where assertEqual fails."""
        try:
            self.assertEqual(x, y, prec, allow_inf=True)
        except self.failureException:
            return
        self.fail(f"{x} and {y} are equal. {prec if isinstance(prec, str) else msg or message}")

    def _assert_numbers_close(self, x: Any, y: Any, bound: float, message: str, allow_inf: bool) -> None:
        if math.inf in (abs(x), abs(y)):
            self.assertTrue(allow_inf and x == y, f"{x} and {y} are not both finite. {message}")
        else:
            left, right = (value.item() if isinstance(value, np.generic) else value for value in (x, y))
            self.assertLessEqual(abs(left - right), bound, message or None)

    def _assert_tensors_close(
        self, x: torch.Tensor, y: torch.Tensor, bound: float, message: str, allow_inf: bool
    ) -> None:
        super().assertEqual(x.shape, y.shape, f"the shapes differ. {message}")
        x, y = x.detach().cpu(), y.detach().cpu().to(x.dtype)
        self.assertTrue(torch.equal(x.isnan(), y.isnan()), f"the NaNs are in different places. {message}")
        if torch.equal(x, y) and (allow_inf or x.isfinite().all()):
            return
        wide = torch.complex128 if x.is_complex() else torch.float64 if x.is_floating_point() else torch.int64
        excused = x.isnan() | (x.isinf() & (x == y)) if allow_inf else x.isnan()
        difference = (x.to(wide) - y.to(wide)).abs().masked_fill(excused, 0).max().item()
        self.assertLessEqual(difference, bound, message or None)

    def assertTensorsSlowEqual(
        self, x: torch.Tensor, y: torch.Tensor, prec: float | None = None, message: str = ""
    ) -> None:
        self.assertEqual(x, y, prec, message, exact_dtype=True)

    def assertRtolEqual(
        self,
        x: Any,
        y: Any,
        prec: float = 1e-4,
        prec16: float = 1e-3,
        auto_trans_dtype: bool = False,
        message: str | None = None,
    ) -> None:
        """Passes if all but a share p of the elements are within p, absolutely or else relatively.

        p is `prec16` for 16-bit floats and `prec` for everything else.
        """
        if isinstance(x, list | tuple) and isinstance(y, list | tuple):
            for left, right in zip(x, y, strict=False):
                self.assertRtolEqual(left, right, prec, prec16, auto_trans_dtype, message)
            return
        note = message or ""
        if isinstance(x, torch.Tensor) and isinstance(y, torch.Tensor):
            x, y = x.detach().cpu(), y.detach().cpu()
            x = x.to(y.dtype) if auto_trans_dtype else x
            super().assertEqual(x.dtype, y.dtype, f"the dtypes differ. {note}")
            if x.dtype == torch.bfloat16:
                super().assertEqual(x.shape, y.shape, f"the shapes differ. {note}")
                self.assertTrue(torch.allclose(x, y, rtol=prec16, atol=prec16), f"the values differ. {note}")
                return
            x, y = x.numpy(), y.numpy()
        if not all(isinstance(value, np.ndarray | np.generic | numbers.Number) for value in (x, y)):
            self.fail(f"expected two tensors, arrays or numbers, but got {type(x)} and {type(y)}. {note}")
        x, y = np.asarray(x), np.asarray(y)
        super().assertEqual(x.shape, y.shape, f"the shapes differ. {note}")
        super().assertEqual(x.dtype, y.dtype, f"the dtypes differ. {note}")
        self.assertIn(x.dtype.name, _COMPARABLE_DTYPES, note or None)
        if x.dtype == np.bool_:
            self.assertTrue(np.array_equal(x, y), f"the values differ. {note}")
        elif x.dtype == np.float16:
            self._assert_few_outliers(x, y, prec16, 6e-8, note)
        else:
            self._assert_few_outliers(x, y, prec, 1e-9, note)

    def _assert_few_outliers(self, x: Any, y: Any, bound: float, tiny: float, note: str) -> None:
        x, y = x.astype(np.float64), y.astype(np.float64)
        self.assertTrue(np.array_equal(np.isnan(x), np.isnan(y)), f"the NaNs are in different places. {note}")
        with np.errstate(invalid="ignore"):
            difference = np.where(np.isnan(x) | (x == y), 0, np.abs(y - x))
            relative = difference / (np.nan_to_num(np.maximum(np.abs(x), np.abs(y)), posinf=np.inf) + tiny)
        outliers = min(np.count_nonzero(~(error <= bound)) for error in (difference, relative))
        if outliers > bound * x.size:
            self.fail(f"{outliers} of {x.size} values differ by more than {bound}. {note}")
