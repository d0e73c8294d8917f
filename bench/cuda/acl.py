"""The little of the C interface that the benchmark needs, through ctypes."""

import ctypes
from collections.abc import Callable
from ctypes import byref, c_int64, c_size_t, c_uint64, c_void_p
from dataclasses import dataclass
from pathlib import Path

import torch

DTYPES = {torch.float32: 0, torch.float16: 1, torch.int32: 3, torch.bfloat16: 27}
ACL_DOUBLE = 11
ACL_FORMAT_ND = 2
HOST_TO_DEVICE, DEVICE_TO_HOST, DEVICE_TO_DEVICE = 1, 2, 3


@dataclass
class DeviceTensor:
    """An aclTensor in aclrtMalloc memory, with the shape, strides and type of `host`."""

    host: torch.Tensor
    address: c_void_p
    handle: c_void_p


def int64_array(values: tuple[int, ...]) -> "ctypes.Array[c_int64]":
    return (c_int64 * len(values))(*values)


class Acl:
    """Device 0, with one stream."""

    def __init__(self, library_dir: Path) -> None:
        self._library = ctypes.CDLL(str(library_dir.resolve() / "libopapi.so"))
        self._library.aclGetRecentErrMsg.restype = ctypes.c_char_p
        self._releases: list[tuple[str, c_void_p]] = []
        self._stream = c_void_p()
        self._call("aclrtSetDevice", 0)
        self._call("aclrtCreateStream", byref(self._stream))

    def _call(self, name: str, *arguments: object) -> None:
        if self._library[name](*arguments) != 0:
            raise RuntimeError(self._library.aclGetRecentErrMsg().decode())

    def _create(self, kind: str, *arguments: object) -> c_void_p:
        create = self._library[f"aclCreate{kind}"]
        create.restype = c_void_p
        handle = c_void_p(create(*arguments))
        if not handle:
            raise RuntimeError(self._library.aclGetRecentErrMsg().decode())
        self._releases.append((f"aclDestroy{kind}", handle))
        return handle

    def _allocate(self, size: int) -> c_void_p:
        address = c_void_p()
        self._call("aclrtMalloc", byref(address), c_size_t(max(size, 1)), 0)
        self._releases.append(("aclrtFree", address))
        return address

    def release_all(self) -> None:
        while self._releases:
            self._call(*self._releases.pop())

    def synchronize(self) -> None:
        self._call("aclrtSynchronizeStream", self._stream)

    def upload(self, tensor: torch.Tensor) -> DeviceTensor:
        """`tensor` must be dense, in any order of dimensions."""
        host = tensor.detach().to("cpu", copy=True)
        address, size = self._allocate(host.nbytes), c_size_t(host.nbytes)
        self._call("aclrtMemcpy", address, size, c_void_p(host.data_ptr()), size, HOST_TO_DEVICE)
        view = (int64_array(host.shape), c_uint64(host.dim()), DTYPES[host.dtype], int64_array(host.stride()))
        storage = (int64_array((host.numel(),)), c_uint64(1), address)
        return DeviceTensor(host, address, self._create("Tensor", *view, c_int64(0), ACL_FORMAT_ND, *storage))

    def download(self, tensor: DeviceTensor) -> torch.Tensor:
        size = c_size_t(tensor.host.nbytes)
        self._call(
            "aclrtMemcpy", c_void_p(tensor.host.data_ptr()), size, tensor.address, size, DEVICE_TO_HOST
        )
        return tensor.host

    def scalar(self, value: float) -> c_void_p:
        return self._create("Scalar", byref(ctypes.c_double(value)), ACL_DOUBLE)

    def int_array(self, *values: int) -> c_void_p:
        return self._create("IntArray", int64_array(values), c_uint64(len(values)))

    def plan(self, operator: str, *arguments: object) -> Callable[[], None]:
        """Runs phase one, and returns phase two."""
        size, executor = c_uint64(), c_void_p()
        handles = [item.handle if isinstance(item, DeviceTensor) else item for item in arguments]
        self._call(f"{operator}GetWorkspaceSize", *handles, byref(size), byref(executor))
        self._call("aclSetAclOpExecutorRepeatable", executor)
        self._releases.append(("aclDestroyAclOpExecutor", executor))
        workspace = self._allocate(size.value)
        return lambda: self._call(operator, workspace, size, executor, self._stream)

    def plan_copy(self, size: int) -> Callable[[], None]:
        source = self.upload(torch.randn(size // 4)).address
        target, count = self._allocate(size), c_size_t(size)
        return lambda: self._call(
            "aclrtMemcpyAsync", target, count, source, count, DEVICE_TO_DEVICE, self._stream
        )
