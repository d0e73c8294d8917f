"""A C++ extension that launches a kernel of its own, built as the public ones are."""

import importlib.util
import sys
import sysconfig
from pathlib import Path

import pytest
import torch
from filelock import FileLock
from torch.utils import cpp_extension

import torch_npu
from foothill import _native
from support import run


@pytest.fixture(scope="module")
def habits(tmp_path_factory, worker_id):
    shared = tmp_path_factory.getbasetemp()
    library = (shared if worker_id == "master" else shared.parent) / "habits.so"
    package = Path(torch_npu.__file__).parent
    headers = [*cpp_extension.include_paths(), sysconfig.get_path("include"), package / "include"]
    with FileLock(library.with_suffix(".lock")):  # It takes long, so the workers share one build.
        if not library.exists():
            run(
                _native.prefix() / "bin/bisheng",
                *("-x", "asc", "--npu-arch=dav-2201", "-std=c++20", "-shared", "-fPIC", "-o", library),
                "-ltorch_npu",  # It comes before the source, and must bring PyTorch's libraries.
                Path(__file__).parent / "extension/habits.asc",
                *(f"-I{folder}" for folder in headers),
                f"-L{package / 'lib'}",
            )
    specification = importlib.util.spec_from_file_location("habits", library)
    module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module


def test_a_kernel_runs_in_order_with_operators_on_any_stream(habits):
    x = torch.arange(16.0).to("npu:1")
    with torch.npu.stream(stream := torch.npu.Stream()):
        assert habits.stream_id() == stream.stream_id
        y = habits.twice(x + 1, 16) + 1
    assert y.device == x.device
    assert y.tolist() == [2 * i + 3 for i in range(16)]


def test_a_kernel_may_reach_into_the_cards_padding(habits):
    tensors = [torch.arange(3.0).npu() for _ in range(50)]
    results = [habits.twice(x, 120) for x in tensors]
    assert all(x.tolist() == [0, 1, 2] for x in tensors)
    assert all(y.tolist() == [0, 2, 4] for y in results)


def test_pytests_strict_option_fails_the_test_that_launched_a_faulty_kernel(habits, tmp_path):
    (tmp_path / "test_user.py").write_text(
        "import torch, torch_npu, habits\n"
        "def test_launches(): habits.twice(torch.ones(3).npu(), 120)\n"
        "def test_reads(): assert torch.ones(1).npu().item() == 1\n"
    )
    command = (sys.executable, "-m", "pytest", "-q", "--foothill-strict", "--rootdir", tmp_path, tmp_path)
    report = run(*command, check=False, PYTHONPATH=Path(habits.__file__).parent).stdout
    assert "1 failed, 1 passed" in report and "::test_launches" in report and "[gm-bounds]" in report


def test_a_kernel_that_goes_further_fails_the_next_read(habits):
    y = habits.twice(torch.arange(3.0).npu(), 136)
    with pytest.raises(RuntimeError, match=r"the 12 bytes from PyTorch .* is used for 544 bytes"):
        y.cpu()
    assert torch.ones(1).npu().item() == 1


@pytest.mark.parametrize("length", [8, 40000])
def test_memory_that_is_freed_before_the_launch_lasts_until_it(habits, length):
    x = torch.arange(float(length)).npu()
    before = torch.npu.memory_allocated()
    torch.testing.assert_close(habits.twice_of_freed(x), 2 * (x + 1))
    assert torch.npu.memory_allocated() == before


def test_a_graph_replays_launches_between_its_operators(habits):
    x, graph = torch.zeros(8, device="npu"), torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        y = habits.twice(habits.twice(x + 1, 8) + 1, 8)
    for value in (3, 5):
        x.fill_(value)
        graph.replay()
        assert y.tolist() == [4 * value + 6] * 8


def test_a_handlers_status_becomes_an_exception(habits):
    with pytest.raises(RuntimeError, match=r"setting failed with status \d+: aclrtSetDevice"):
        habits.fail()


def test_formats(habits):
    x = torch.randn(2, 3, 4, 5).npu()
    tiled, cast = habits.tiled(x)
    assert (tiled, torch_npu.get_npu_format(cast)) == (29, 1)
    assert torch.equal(cast, x)


def test_a_converter_for_the_graph_engine_is_never_run():
    import torchair

    @torchair.register_fx_node_ge_converter(torch.ops.aten.neg.default)
    def convert(x: torchair.ge.Tensor):
        return torchair.ge.custom_op("Neg", inputs={"x": x}, outputs=["y"])

    assert torch.compile(torch.neg, backend=torchair.get_npu_backend())(torch.ones(1).npu()).item() == -1
    with pytest.raises(NotImplementedError, match="no graph engine"):
        convert(None)
