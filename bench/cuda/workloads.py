"""Each operator twice over the same inputs: as a call to Foothill, and as PyTorch code."""

from collections.abc import Callable, Iterator
from ctypes import c_bool, c_double, c_int64
from dataclasses import dataclass
from functools import partial

import torch
from acl import DTYPES, Acl, DeviceTensor
from torch import Tensor

Shape = tuple[int, ...]
Function = Callable[..., tuple[Tensor, ...]]
EPSILON = 1e-5


@dataclass
class Workload:
    foothill: Callable[[], None]
    inputs: list[DeviceTensor]  # those that are read
    outputs: list[DeviceTensor]
    # Given torch.compile or the identity, returns the call to time. It gives the first outputs, in order.
    pytorch: Callable[[Callable[[Function], Function]], Callable[[], tuple[Tensor, ...]]]


def _upload_blanks(acl: Acl, *models: Tensor) -> list[DeviceTensor]:
    return [acl.upload(torch.full_like(model, torch.nan)) for model in models]


def _ada_layer_norm(x: Tensor, scale: Tensor, shift: Tensor, weight: Tensor, bias: Tensor) -> tuple[Tensor]:
    return (torch.addcmul(shift, torch.layer_norm(x, x.shape[-1:], weight, bias, EPSILON), 1 + scale),)


def _ada_layer_norm_inputs(shape: Shape, dtype: torch.dtype) -> list[Tensor]:
    batches, _, width = shape
    return [torch.randn(size, dtype=dtype) for size in (shape, *[(batches, 1, width)] * 2, *[(width,)] * 2)]


def ada_layer_norm(shape: Shape, dtype: torch.dtype, acl: Acl) -> Workload:
    tensors = _ada_layer_norm_inputs(shape, dtype)
    inputs, outputs = [acl.upload(tensor) for tensor in tensors], _upload_blanks(acl, tensors[0])
    launch = acl.plan("aclnnAdaLayerNorm", *inputs, c_double(EPSILON), *outputs)
    return Workload(launch, inputs, outputs, lambda wrap: partial(wrap(_ada_layer_norm), *tensors))


def ada_layer_norm_backward(shape: Shape, dtype: torch.dtype, acl: Acl) -> Workload:
    tensors = _ada_layer_norm_inputs(shape, dtype)
    gradient = torch.randn(shape, dtype=dtype)
    variance, mean = torch.var_mean(tensors[0].float(), -1, correction=0, keepdim=True)
    statistics = [acl.upload(tensor.to(dtype)) for tensor in ((variance + EPSILON).rsqrt(), mean)]
    dy, x, *others = [acl.upload(tensor) for tensor in (gradient, *tensors)]
    outputs = _upload_blanks(acl, *tensors)
    launch = acl.plan(
        "aclnnAdaLayerNormBackward", dy, x, acl.int_array(shape[-1]), *statistics, *others, *outputs
    )

    def pytorch(wrap: Callable[[Function], Function]) -> Callable[[], tuple[Tensor, ...]]:
        leaves = [tensor.detach().requires_grad_() for tensor in tensors]
        return partial(
            torch.autograd.grad, wrap(_ada_layer_norm)(*leaves), leaves, gradient, retain_graph=True
        )

    return Workload(launch, [dy, x, *statistics], outputs, pytorch)


def dequant_bias(shape: Shape, dtype: torch.dtype, acl: Acl) -> Workload:
    def function(x: Tensor, weight_scale: Tensor, activate_scale: Tensor, bias: Tensor) -> tuple[Tensor]:
        return (torch.addcmul(bias, x * weight_scale.float(), activate_scale[:, None]).to(dtype),)

    rows, columns = shape
    weight_scale = torch.rand(columns, dtype=torch.float32 if dtype == torch.float16 else dtype)
    x = torch.randint(-9999, 9999, shape, dtype=torch.int32)
    tensors = [x, weight_scale, torch.rand(rows), torch.randn(columns)]
    inputs, outputs = [acl.upload(tensor) for tensor in tensors], _upload_blanks(acl, x.to(dtype))
    launch = acl.plan("aclnnDequantBias", *inputs, c_int64(DTYPES[dtype]), *outputs)
    return Workload(launch, inputs, outputs, lambda wrap: partial(wrap(function), *tensors))


def rrelu_with_noise(shape: Shape, dtype: torch.dtype, acl: Acl) -> Workload:
    # Close together, so that the results agree although the random streams differ.
    lower, upper = 0.245, 0.255

    def function(x: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        return torch.ops.aten.rrelu_with_noise(x, noise, lower, upper, True), noise

    x = torch.randn(shape, dtype=dtype)
    source, (out, noise) = acl.upload(x), _upload_blanks(acl, x, x)
    arguments = (acl.scalar(lower), acl.scalar(upper), c_bool(True), c_int64(1), c_int64(0))
    launch = acl.plan("aclnnRReluWithNoise", source, noise, *arguments, out)
    return Workload(
        launch, [source], [out, noise], lambda wrap: partial(wrap(function), x, torch.empty_like(x))
    )


def batch_norm_reduce(shape: Shape, dtype: torch.dtype, layout: torch.memory_format, acl: Acl) -> Workload:
    def function(x: Tensor) -> tuple[Tensor, Tensor]:
        norm = torch.linalg.vector_norm(x, dim=(0, 2, 3), dtype=torch.float32)
        return x.sum((0, 2, 3), dtype=torch.float32), norm.square()

    x = torch.rand(shape, dtype=dtype).contiguous(memory_format=layout)
    source, outputs = acl.upload(x), _upload_blanks(acl, *torch.empty(2, shape[1]))
    launch = acl.plan("aclnnBatchNormReduce", source, *outputs)
    return Workload(launch, [source], outputs, lambda wrap: partial(wrap(function), x))


def all_workloads(shrink: int) -> Iterator[tuple[str, Callable[[Acl], Workload]]]:
    """With a `shrink` of 1, each moves several times what an H100's cache holds."""

    def describe(
        function: Callable[..., Workload], shape: Shape, *rest: object
    ) -> tuple[str, partial[Workload]]:
        details = " ".join(
            str(item).removeprefix("torch.") for item in rest if item != torch.contiguous_format
        )
        return f"{function.__name__} {list(shape)} {details}", partial(function, shape, *rest)

    for dtype in (torch.bfloat16, torch.float32):
        for batches, rows, width in ((1, 32768, 3072), (64, 1024, 1152), (4, 4096, 8192)):
            yield describe(ada_layer_norm, (batches, rows // shrink, width), dtype)
            yield describe(ada_layer_norm_backward, (batches, rows // shrink, width), dtype)
        yield describe(rrelu_with_noise, (8192 // shrink, 8192), dtype)
        for layout in (torch.contiguous_format, torch.channels_last):
            for batches, *rest in ((1024, 3, 224, 224), (256, 256, 56, 56), (2048, 2048, 7, 7)):
                yield describe(batch_norm_reduce, (batches // shrink, *rest), dtype, layout)
    for dtype in (torch.float16, torch.bfloat16):
        yield describe(dequant_bias, (16384 // shrink, 8192), dtype)
