"""The installed package: its command, the bridge's cache, importing and forking."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path

import pytest

import foothill
from support import run, run_python

FOOTHILL = (sys.executable, "-m", "foothill")


@pytest.fixture(scope="module")
def built_bridge():
    return run(*FOOTHILL, "build").stdout.strip()


def test_info():
    output = run(*FOOTHILL, "info", FOOTHILL_NUM_THREADS=3).stdout
    rows = {name: value.strip() for name, value in (line.split(":", 1) for line in output.splitlines())}
    assert (rows["version"], rows["threads"], rows["devices"]) == (
        foothill.__version__,
        "3",
        "2 x Ascend910B1",
    )
    assert rows["instruction set"] in ("avx512", "avx2", "neon", "baseline")


def test_info_explains_a_bad_setting():
    result = run(*FOOTHILL, "info", check=False, FOOTHILL_NUM_THREADS="many")
    assert (
        result.returncode == 1
        and "FOOTHILL_NUM_THREADS" in result.stderr
        and "Traceback" not in result.stderr
    )


def test_env_is_enough_to_build_and_run_a_program(tmp_path):
    (tmp_path / "chip.cc").write_text(
        "#include <cstdio>\n#include <acl/acl.h>\n#include <aclnnop/aclnn_dequant_bias.h>\n"
        "int main() { std::puts(aclrtGetSocName()); }\n"
    )
    script = (
        'eval "$("$0" -m foothill env)" && cd "$1" && c++ chip.cc -lopapi -lnnopbase -lascendcl && ./a.out'
    )
    assert run("sh", "-c", script, sys.executable, tmp_path).stdout == "Ascend910B1\n"


def test_torch_npu_is_a_distribution_that_shares_no_file_with_huaweis(tmp_path):
    assert metadata.version("torch_npu") in run(sys.executable, "-m", "pip", "show", "torch_npu").stdout
    assert not any(file.parts[0] in ("torch_npu", "torchair") for file in metadata.files("foothill"))

    # The two, side by side in one folder.
    shutil.copy(metadata.distribution("foothill").locate_file("torch_npu.py"), tmp_path)
    (tmp_path / "torch_npu").mkdir()
    (tmp_path / "torch_npu" / "__init__.py").write_text("maker = 'Huawei'")
    assert run_python("import torch_npu; print(torch_npu.maker)", PYTHONPATH=tmp_path).stdout == "Huawei\n"


def test_importing_torch_never_builds(tmp_path):
    result = run_python("import torch; print(hasattr(torch, 'npu'))", FOOTHILL_CACHE_DIR=tmp_path)
    assert (result.stdout, result.stderr, list(tmp_path.iterdir())) == ("False\n", "", [])


def test_the_device_loads_with_torch_only_once_torch_npu_has_been_imported(tmp_path, built_bridge):
    shutil.copy(built_bridge, tmp_path)
    has_npu = "import torch, foothill.torch; print(hasattr(torch, 'npu'))"
    assert run_python(has_npu, FOOTHILL_CACHE_DIR=tmp_path).stdout == "False\n"
    assert run_python("import torch_npu", FOOTHILL_CACHE_DIR=tmp_path).stderr == ""
    assert run_python(has_npu, FOOTHILL_CACHE_DIR=tmp_path).stdout == "True\n"
    assert (
        run_python(has_npu, FOOTHILL_CACHE_DIR=tmp_path, TORCH_DEVICE_BACKEND_AUTOLOAD=0).stdout == "False\n"
    )


@pytest.fixture
def compiler(tmp_path, built_bridge):
    """It takes a second, and copies the real bridge."""
    script = tmp_path / "slow-compiler"
    script.write_text(f'#!/bin/sh\nfor output; do :; done\nsleep 1\ncp "{built_bridge}" "$output"\n')
    script.chmod(0o755)
    return script


@pytest.mark.parametrize("filler", [b"", b"\0"], ids=["cut off", "zeroed"])
def test_a_damaged_bridge_is_built_again(tmp_path, built_bridge, compiler, filler):
    damaged = Path(shutil.copy(built_bridge, tmp_path))
    half = damaged.stat().st_size // 2
    damaged.write_bytes(damaged.read_bytes()[:half] + filler * half)
    damaged.with_suffix(".autoload").touch()
    source = "import torch; print(hasattr(torch, 'npu')); import torch_npu; print(torch.ones(1).npu().item())"
    assert run_python(source, CXX=compiler, FOOTHILL_CACHE_DIR=tmp_path).stdout == "False\n1.0\n"


def test_processes_that_start_together_build_once(tmp_path, compiler):
    use = "import torch, torch_npu; print(torch.ones(3).npu().sum().item())"
    with ThreadPoolExecutor(3) as pool:
        jobs = [
            pool.submit(run_python, use, CXX=compiler, FOOTHILL_CACHE_DIR=tmp_path / "cache")
            for _ in range(3)
        ]
    assert [job.result().stdout for job in jobs] == ["3.0\n"] * 3
    assert sum(job.result().stderr.count("building the bridge") for job in jobs) == 1


@pytest.mark.parametrize(
    ("prelude", "environment", "message"),
    [
        ("", {"CXX": "no-such-compiler"}, "needs a C++20 compiler"),
        ("", {"CXX": "false"}, "could not build its bridge"),
        ("", {"FOOTHILL_CACHE_DIR": "/dev/null/cache"}, "set FOOTHILL_CACHE_DIR"),
        ("import torch; torch.__version__ = '2.1.0'; ", {}, "or later, but this is 2.1.0"),
    ],
)
def test_a_failed_build_says_why(tmp_path, prelude, environment, message):
    result = run_python(
        f"{prelude}import torch_npu", check=False, **{"FOOTHILL_CACHE_DIR": tmp_path, **environment}
    )
    assert result.returncode == 1 and message in result.stderr.rpartition("BridgeError:")[2]


def test_a_library_that_probes_for_the_npu_leaves_a_gpu_its_place():
    source = """
        import torch
        torch.version.hip = "7.0"
        exec("import torch_npu", {"__name__": "transformers.utils"})
        print(torch.npu.is_available(), torch._C._get_privateuse1_backend_name())
    """
    assert run_python(source, TORCH_DEVICE_BACKEND_AUTOLOAD=0).stdout == "False privateuseone\n"


def test_transformers_works_without_a_compiler(tmp_path):
    source = "from transformers import GPT2Model, utils; print(utils.is_torch_npu_available())"
    result = run_python(source, CXX="no-such-compiler", FOOTHILL_CACHE_DIR=tmp_path)
    assert result.stdout == "False\n" and "needs a C++20 compiler" in result.stderr


@pytest.mark.parametrize(("visible", "expected"), [("1", "1 True"), ("", "0 False")])
def test_visible_devices(visible, expected):
    source = "import torch, torch_npu; print(torch.npu.device_count(), torch.accelerator.is_available())"
    assert run_python(source, ASCEND_RT_VISIBLE_DEVICES=visible).stdout.strip() == expected


def test_the_cuda_device_is_refused():
    result = run_python(
        "import torch, torch_npu; torch.npu.set_device(0)", check=False, FOOTHILL_DEVICE="cuda"
    )
    assert "torch_npu needs the CPU device" in result.stderr


def test_a_fork_works_before_first_use_and_is_refused_after():
    result = run_python("""
        import os, signal, torch, torch_npu

        def use_device():
            x = torch.ones(64, 64, 256, device="npu")
            return torch_npu.batch_norm_reduce(x.exp().log(), 0)[0].sum().round().item()

        def in_child():
            if os.fork():
                return os.wait()
            signal.alarm(60)
            try:
                torch.manual_seed(0)
                print(use_device(), flush=True)
            except RuntimeError as error:
                print(error, flush=True)
            os._exit(0)

        torch.ones(1 << 20).exp()
        assert torch.npu.is_available() and not torch.npu.is_initialized()
        in_child()
        use_device()
        in_child()
    """)
    before, after = result.stdout.splitlines()
    assert before == "1048576.0" and "'spawn' start method" in after


def test_strict_mode_accepts_tensors_and_the_log_shows_which_calls_are_foothills():
    source = "import torch, torch_npu; x = torch.ones(300, 300).npu(); torch.layer_norm(x * x, [300]).sin()"
    log = run_python(source, FOOTHILL_CHECK="strict", FOOTHILL_LOG=1).stderr
    assert "aclnnMul" in log and "aclnnLayerNorm" in log


def test_strict_mode_holds_batch_norm_reduce_to_the_rank_on_its_page():
    source = """
        import torch, torch_npu
        for shape in ([2, 3, 4, 5], [2, 3, 4]):
            print(torch_npu.batch_norm_reduce(torch.ones(shape).npu(), 0)[0].tolist())
    """
    result = run_python(source, check=False, FOOTHILL_CHECK="strict")
    assert result.stdout == "[40.0, 40.0, 40.0]\n" and "must be (N, C, H, W)" in result.stderr


def test_operators_run_on_pytorchs_threads_and_start_none():
    result = run_python("""
        import os, torch, foothill.torch
        torch.set_num_threads(2)
        x = torch.ones(64, 64, 1024).exp()
        before = len(os.listdir("/proc/self/task"))
        foothill.torch.batch_norm_reduce(x)
        print(len(os.listdir("/proc/self/task")) - before)
    """)
    assert result.stdout == "0\n"
