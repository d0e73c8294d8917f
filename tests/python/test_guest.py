"""Foothill in processes that it shares: forked workers, memory limits and other copies of libraries."""

import shutil

import pytest

import foothill
from support import run, run_python

IN_A_WORKER = """
    import torch, torch_npu, foothill.torch
    from torch.utils.data import DataLoader

    def use_npu():
        try:
            return torch_npu.npu_rms_norm(torch.ones(1, 2).npu(), torch.ones(2).npu(), 0)[0].sum().item()
        except RuntimeError as error:
            return "spawn" in str(error) and "refused"

    def work(_batch):
        torch.npu.manual_seed_all(7)
        on_cpu = foothill.torch.batch_norm_reduce(torch.ones(64, 2, 1024))[0].tolist()
        return torch.npu.is_available(), torch.npu.device_count(), on_cpu, use_npu()

    {before}
    print(*DataLoader([0], num_workers=1, collate_fn=work, timeout=100, multiprocessing_context="fork"))
"""


@pytest.mark.parametrize(
    ("before", "npu"),
    [("foothill.torch.rms_norm(torch.ones(64, 4096))", "2.0"), ("use_npu()", "'refused'")],
    ids=["cpu", "npu"],
)
def test_a_forked_worker_is_refused_only_a_device_that_its_parent_used(before, npu):
    printed = run_python(IN_A_WORKER.format(before=before)).stdout
    assert printed == f"(True, 2, [65536.0, 65536.0], {npu})\n"


def test_idle_blocks_give_way_under_a_limit():
    run_python("""
        import resource, torch, torch_npu

        def allocate(mebibytes, device):
            torch.empty(mebibytes << 20, dtype=torch.uint8, device=device)

        allocate(1, "npu")
        in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        allocate(400, "npu")  # It is idle when the limit comes.
        resource.setrlimit(resource.RLIMIT_AS, (in_use + (600 << 20), resource.RLIM_INFINITY))
        allocate(380, "npu")
        allocate(500, "cpu")
    """)


def test_the_libraries_need_nothing_that_another_package_may_bring():
    for library in (foothill.prefix() / "lib64").iterdir():
        if library.suffix == ".so":
            assert not any(name in run("ldd", library).stdout for name in ("libhwy", "libtbb", "libboost"))


@pytest.mark.parametrize("loaded_first", [False, True])
def test_all_libraries_come_from_one_install(tmp_path, loaded_first):
    other = shutil.copytree(foothill.prefix() / "lib64", tmp_path.resolve() / "another install")
    source = f"""
        import ctypes, pathlib
        if {loaded_first}:
            ctypes.CDLL("libascendcl.so")
        import torch, torch_npu
        torch_npu.npu_rms_norm(torch.ones(1, 2).npu(), torch.ones(2).npu())
        ctypes.CDLL("libfoothill_ascendc.so")
        paths = [pathlib.Path(line.split(maxsplit=5)[-1].strip()) for line in open("/proc/self/maps")]
        ours = ("libfoothill", "libascendcl", "libopapi")
        print(*{{path.parent for path in paths if path.name.startswith(ours)}})
    """
    expected = other if loaded_first else (foothill.prefix() / "lib64").resolve()
    assert run_python(source, LD_LIBRARY_PATH=other).stdout == f"{expected}\n"
