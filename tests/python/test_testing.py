"""torch_npu.testing."""

import math
import unittest

import numpy as np
import pytest
import torch

import torch_npu
from torch_npu.testing import common_utils, decorator, testcase
from torch_npu.testing.common_distributed import skipIfUnsupportMultiNPU

T = torch.tensor


def passes(assertion, arguments):
    try:
        assertion(*arguments)
    except AssertionError:
        return False
    return True


def with_outliers(count):
    return np.ones(1000, np.float32), np.repeat(np.float32([2, 1]), [count, 1000 - count])


@pytest.mark.parametrize(
    ("arguments", "accepted"),
    [
        ((T([1.0]).npu(), T([1.000001], dtype=torch.float64)), True),
        ((T([1.0]), T([1.001])), False),
        ((T([1.0]), T([1.001]), 0.01), True),
        ((T([1.0]), T([1.001]), "a message"), False),
        ((T([1.0]), T([[1.0]])), False),
        ((T([1.0]), T([1]), None, "", False, True), False),
        ((T([math.nan, 1]), T([math.nan, 1])), True),
        ((T([math.nan]), T([0.0])), False),
        ((T([0], dtype=torch.uint8), T([255], dtype=torch.uint8), 1), False),
        ((math.inf, math.inf), False),
        ((math.inf, math.inf, None, "", True), True),
        ((math.nan, 1.0), False),
        ((1.0, math.nan), False),
        (({"a": [1, T(2)]}, {"a": (1, 2)}), True),
        (([1], [1, 1]), False),
        ((torch.half, torch.float), False),
    ],
)
def test_assert_equal(arguments, accepted):
    assert passes(testcase.TestCase().assertEqual, arguments) == accepted


@pytest.mark.parametrize(
    ("arguments", "accepted"),
    [
        ((T([1e6]).npu(), T([1e6 + 50])), True),
        ((T([0.0]), T([5e-5])), True),
        ((T([1.0]), T([1.01])), False),
        ((*with_outliers(10), 0.01), True),
        ((*with_outliers(11), 0.01), False),
        ((T([1.0]).half(), T([1.01]).half(), 1e-4, 0.02), True),
        ((T([1.0]).half(), T([1.0])), False),
        ((T([1.0]).half(), T([1.0]), 1e-4, 1e-3, True), True),
        ((T([1.0]).bfloat16(), T([1.1]).bfloat16()), False),
        (([T([True]), 2.0], [T([True]), 2.0]), True),
        ((T([math.nan]), T([math.nan])), True),
        ((T([math.inf]), T([1.0])), False),
    ],
)
def test_assert_rtol_equal(arguments, accepted):
    assert passes(testcase.TestCase().assertRtolEqual, arguments) == accepted


def test_common_tensors_come_from_numpy():
    np.random.seed(7)
    cpu, npu = common_utils.create_common_tensor([np.float16, 29, [2, 3]], 1, 10)
    assert np.array_equal(cpu.numpy(), np.random.RandomState(7).uniform(1, 10, [2, 3]).astype(np.float16))
    assert torch.equal(npu.cpu(), cpu) and torch_npu.get_npu_format(npu) == 29
    cpu, npu = common_utils.create_dtype_tensor([50], torch.int32, no_zero=True)
    assert torch.equal(npu.cpu(), cpu) and cpu.all()


def test_frozen_generators_are_restored():
    with common_utils.freeze_rng_state():
        inside = torch.rand(2), torch.rand(2, device="npu")
    torch.testing.assert_close(inside, (torch.rand(2), torch.rand(2, device="npu")))


def test_decorators_choose_which_tests_run():
    ran = []

    @decorator.instantiate_tests
    class Sample(testcase.TestCase):
        @decorator.Dtypes(torch.half, torch.float)
        @decorator.Formats(0)
        def test_combinations(self, dtype, npu_format):
            ran.append((dtype, npu_format))

        @common_utils.SupportedDevices(["Ascend910B"])
        def test_this_chip(self):
            ran.append((self.npu_device, torch.initial_seed()))

        @common_utils.SupportedDevices(["Ascend910_93"])
        def test_another_chip(self):
            ran.append("another chip")

        @skipIfUnsupportMultiNPU(3)
        def test_three_devices(self):
            ran.append("three devices")

    result = unittest.defaultTestLoader.loadTestsFromTestCase(Sample).run(unittest.TestResult())
    assert result.wasSuccessful() and len(result.skipped) == 2
    assert ran == [(torch.half, 0), (torch.float, 0), ("npu:0", 666)]
