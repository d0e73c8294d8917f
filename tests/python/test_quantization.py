import pytest
import torch

import foothill.torch
import torch_npu
from support import assert_rounded, exact

half_dtypes = pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)


def dequant_inputs(rows, scale_dtype=torch.float32):
    return (
        torch.randint(-999, 999, (*rows, 19), dtype=torch.int32),
        torch.rand(19).to(scale_dtype),
        torch.rand(rows),
    )


@half_dtypes
@pytest.mark.parametrize(
    "bias_dtype", [None, torch.int32, torch.float32, torch.float16, torch.bfloat16], ids=str
)
def test_dequant_bias(bias_dtype, dtype):
    tensors = dequant_inputs([7], torch.float32 if dtype == torch.float16 else dtype)
    bias = None if bias_dtype is None else (torch.randn(19) * 99).to("npu", bias_dtype)
    result = torch_npu.npu_dequant_bias(*(t.npu() for t in tensors), bias, output_dtype=dtype)
    x, weight_scale, row_scale = map(exact, tensors)
    before = exact(bias) if bias_dtype == torch.int32 else 0
    after = exact(bias) if bias_dtype not in (None, torch.int32) else 0
    assert result.dtype == dtype
    assert_rounded(result, (x + before) * weight_scale * row_scale[:, None] + after)


@pytest.mark.parametrize(
    ("x", "bias", "scale", "expected"), [(1, 2147483647, 2**-20, 2048), (16777217, -16777216, 1.0, 1)]
)
def test_an_int32_bias_is_added_exactly(x, bias, scale, expected):
    x, bias = torch.npu.IntTensor([[x]]), torch.npu.IntTensor([bias])
    assert torch_npu.npu_dequant_bias(x, torch.npu.FloatTensor([scale]), None, bias).item() == expected


def test_dequant_bias_refusals():
    x, weight_scale, _ = (t.npu() for t in dequant_inputs([2]))
    with pytest.raises(RuntimeError, match="weight_scale has 7 elements"):
        torch_npu.npu_dequant_bias(x, weight_scale[:7], None, None)
    with pytest.raises(RuntimeError, match="float16 or bfloat16"):
        torch_npu.npu_dequant_bias(x, weight_scale, None, None, output_dtype=torch.float32)
    with pytest.raises(RuntimeError, match="same device"):
        torch_npu.npu_dequant_bias(x, weight_scale.cpu(), None, None)


@pytest.mark.parametrize("rows", [[], [0], [2, 3], [2, 13000]])
def test_cpu_dequant_bias_takes_any_number_of_rows(rows):
    x, weight_scale, row_scale = dequant_inputs(rows)
    result = foothill.torch.dequant_bias(x, weight_scale, row_scale)
    assert_rounded(result, exact(x) * exact(weight_scale) * exact(row_scale)[..., None])


def assert_quantised(results, reference, dims):
    values, scale = results
    expected_scale = reference.abs().amax(dims, keepdim=True) / 127
    assert (values.dtype, values.shape, scale.dtype) == (torch.int8, reference.shape, torch.float32)
    assert_rounded(scale.flatten(), expected_scale.flatten())
    assert (exact(values) - reference / expected_scale).abs().max() <= 0.5001


@half_dtypes
@pytest.mark.parametrize(
    ("mode", "dims", "scale_shape"),
    [("pertoken", -1, (2, 5)), ("perchannel", -2, (2, 33)), ("pertensor", (), (1,))],
)
def test_dynamic_quant_modes(mode, dims, scale_shape, dtype):
    x = torch.randn(2, 5, 33).to("npu", dtype)
    results = torch_npu.npu_dynamic_quant(x, dst_type=torch.int8, quant_mode=mode)
    assert results[1].shape == scale_shape
    assert_quantised(results, exact(x), dims)


@half_dtypes
def test_dynamic_quant_smooths_by_group(dtype):
    x, smooth = torch.randn(5, 33).to(dtype), torch.rand(2, 33).to(dtype)
    results = torch_npu.npu_dynamic_quant(
        x.npu(), smooth_scales=smooth.npu(), group_index=torch.npu.IntTensor([2, 5])
    )
    assert_quantised(results, exact(x) * exact(smooth)[[0, 0, 1, 1, 1]], -1)
    assert_quantised(foothill.torch.dynamic_quant(x, smooth[0]), exact(x) * exact(smooth[0]), -1)


def test_dynamic_quant_refusals():
    x = torch.ones(2, 8, dtype=torch.float16, device="npu")
    with pytest.raises(NotImplementedError, match="dst_type"):
        torch_npu.npu_dynamic_quant(x, dst_type=torch.float8_e4m3fn)
    with pytest.raises(RuntimeError, match="at least 2"):
        torch_npu.npu_dynamic_quant(x[0])
    with pytest.raises(RuntimeError, match="quant_mode"):
        torch_npu.npu_dynamic_quant(x, quant_mode="perrow")


def test_dequant_bias_is_a_well_formed_operator():
    arguments = (*(t.npu() for t in dequant_inputs([3])), None)
    assert set(torch.library.opcheck(torch.ops.npu.npu_dequant_bias, arguments).values()) == {"SUCCESS"}


def test_dynamic_quant_is_a_well_formed_operator():
    arguments = (torch.randn(3, 8).half().npu(),)
    assert set(torch.library.opcheck(torch.ops.npu.npu_dynamic_quant, arguments).values()) == {"SUCCESS"}
