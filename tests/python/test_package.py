"""The small names of torch_npu, and what it adds to PyTorch's own."""

import copy
import ctypes
import importlib
import io
import json

import pytest
import torch
import torch.nn.functional as F

import torch_npu
from foothill import _native
from support import run_python


def test_the_profiler_writes_the_scheduled_steps(tmp_path):
    profiler = torch_npu.profiler
    handler = profiler.tensorboard_trace_handler(str(tmp_path / "with space"), worker_name="rank0")
    settings = profiler._ExperimentalConfig(profiler_level=profiler.ProfilerLevel.Level1)
    with profiler.profile(
        activities=[profiler.ProfilerActivity.NPU],
        schedule=profiler.schedule(1, 2, 1, 1),
        on_trace_ready=handler,
        record_shapes=True,
        experimental_config=settings,
    ) as running:
        for _ in range(6):
            number = torch.npu.mstx.range_start("layer")
            torch.npu.mstx.mstx_range("gate")(torch_npu.npu_swiglu)(torch.ones(3, 8, device="npu"))
            torch.npu.mstx.range_end(number)
            running.step()
    (output,) = tmp_path.glob("with space/rank0_*_ascend_pt/ASCEND_PROFILER_OUTPUT")
    names = [event["name"] for event in json.loads((output / "trace_view.json").read_text())["traceEvents"]]
    assert [names.count(name) for name in ("layer", "gate", "foothill_aclnn::aclnnSwiGlu")] == [2, 2, 2]
    assert 'npu::npu_swiglu,"3,8;' in (output / "operator_details.csv").read_text()


def test_other_import_paths_give_the_same_objects():
    for path, value in {
        "torch_npu.npu.utils.get_soc_version": torch.npu.get_soc_version,
        "torch_npu.npu.npu_config.set_compile_mode": torch.npu.set_compile_mode,
        "torch.npu.amp.grad_scaler.GradScaler": torch_npu.npu.amp.GradScaler,
        "torch_npu.distributed.is_hccl_available": torch.distributed.is_hccl_available,
    }.items():
        module, _, name = path.rpartition(".")
        assert getattr(importlib.import_module(module), name) is value


def test_torchair_compiles():
    import torchair

    config = torchair.CompilerConfig()
    config.experimental_config.frozen_parameter = True
    compiled = torch.compile(lambda x: x + 1, backend=torchair.get_npu_backend(compiler_config=config))
    assert compiled(torch.ones(1, device="npu")).item() == 2


def test_a_streams_handle_runs_c_work_in_order():
    first, second, x = torch.npu.Stream(), torch.npu.Stream(), torch.ones(4, dtype=torch.uint8, device="npu")
    assert len({0, first.npu_stream, second.npu_stream}) == 3
    torch_npu.npu_fast_gelu(x.float())  # gives the thread a context
    size = ctypes.c_size_t(4)
    assert (
        _native.load("ascendcl").aclrtMemsetAsync(
            ctypes.c_void_p(x.data_ptr()), size, 7, size, ctypes.c_void_p(first.npu_stream)
        )
        == 0
    )
    assert x.tolist() == [7] * 4
    with pytest.raises(RuntimeError, match="no npu stream"):
        torch.npu.Stream(stream_id=second.stream_id + 1, device_index=0, device_type=second.device_type)


def test_the_format_survives_copying_and_saving():
    weight = torch_npu.empty_with_format([2, 2], dtype=torch.float16, device="npu", acl_format=29).fill_(3)
    torch.save(weight, file := io.BytesIO())
    for other in (copy.deepcopy(weight), torch.load(io.BytesIO(file.getvalue()))):
        assert torch_npu.get_npu_format(other) == 29 and torch.equal(other, weight)
    assert torch.load(io.BytesIO(file.getvalue()), map_location="cpu").tolist() == [[3, 3]] * 2


def test_histc_counts_integers_and_products_widen():
    counts = torch.histc(torch.tensor([0, 1, 1, 3, 7], device="npu"), bins=4, min=0, max=3)
    assert counts.tolist() == [1, 2, 0, 1] and counts.dtype == torch.int64
    x = torch.full((1, 2, 2), 300.0, dtype=torch.float16, device="npu")
    assert torch.mm(x[0], x[0], out_dtype=torch.float32).unique().item() == 180000
    assert torch.baddbmm(x, x, x, torch.float32, alpha=2).unique().item() == 360300


def test_autocast_has_the_cards_lists():
    half = torch.ones(1, 1, 2, 2, dtype=torch.float16, device="npu")
    with torch.autocast("npu"):
        assert torch.npu.is_autocast_enabled() and torch.npu.get_autocast_dtype() == torch.float16
        assert F.interpolate(half, scale_factor=2).dtype == F.rms_norm(half, [2]).dtype == torch.float16
    with torch.autocast("npu", torch.float32):
        assert (half @ half).dtype == torch.float32


@pytest.mark.parametrize(
    ("dynamic", "gradients", "expected"),
    [(False, [3], [-3, 8]), (True, [3], [-3, 16]), (True, [torch.inf, 3], [0, 0, 4])],
)
def test_the_scaler(dynamic, gradients, expected):
    scaler = torch.npu.amp.GradScaler(8.0, 2.0, 0.5, 1, dynamic)
    weights = [torch.zeros(1, device="npu", requires_grad=True) for _ in gradients]
    scaler.scale(
        sum(weight.sum() * slope for weight, slope in zip(weights, gradients, strict=True))
    ).backward()
    for optimizer in [torch.optim.SGD([weight], lr=1) for weight in weights]:
        scaler.step(optimizer)
    scaler.update()
    assert [*(weight.item() for weight in weights), scaler.get_scale()] == expected


def test_deterministic_mode_fills_empty_tensors():
    torch.use_deterministic_algorithms(True)
    try:
        assert torch.empty(64, device="npu").isnan().all()
        assert (torch.empty_strided([8, 8], [1, 8], dtype=torch.int8, device="npu") == 127).all()
    finally:
        torch.use_deterministic_algorithms(False)


def test_the_memory_fraction_is_a_limit():
    megabyte = 2**20 / torch.npu.mem_get_info(1)[1]
    torch.npu.set_per_process_memory_fraction(64 * megabyte, 1)
    try:
        assert torch.empty(32 << 20, dtype=torch.uint8, device="npu:1").is_npu
        with pytest.raises(torch.OutOfMemoryError, match="memory fraction"):
            torch.empty(65 << 20, dtype=torch.uint8, device="npu:1")
    finally:
        torch.npu.set_per_process_memory_fraction(1.0, 1)


def test_another_process_shares_a_tensor():
    source = """
        import os, pickle, subprocess, sys, torch, torch_npu
        from torch.multiprocessing.reductions import reduce_tensor
        x = torch.arange(4.0).npu()
        child = "import pickle, sys, torch_npu; f, a = pickle.load(sys.stdin.buffer); "
        child += "print(f(*a[:6], 1, *a[7:]).mul_(2))"
        subprocess.run([sys.executable, "-c", child], input=pickle.dumps(reduce_tensor(x[2:])), check=True)
        print(x.tolist(), os.path.isfile(os.environ["ASCEND_HOME_PATH"] + "/include/acl/acl.h"))
    """
    assert run_python(source, ASCEND_HOME_PATH=None).stdout.splitlines() == [
        "tensor([4., 6.], device='npu:1')",
        "[0.0, 1.0, 4.0, 6.0] True",
    ]
