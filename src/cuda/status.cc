#include "cuda/status.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>

namespace foothill::cuda {
namespace {

// The errors after which CUDA can do nothing more in this process.
constexpr std::array kKernelFaults = {
    cudaErrorIllegalAddress,      cudaErrorLaunchTimeout,      cudaErrorAssert,
    cudaErrorHardwareStackError,  cudaErrorIllegalInstruction, cudaErrorMisalignedAddress,
    cudaErrorInvalidAddressSpace, cudaErrorInvalidPc,          cudaErrorLaunchFailure};

std::atomic<bool> is_exiting = false;

}  // namespace

void CheckCuda(cudaError_t status, const char* call, int32_t code) {
  if (status == cudaSuccess) return;
  if (std::ranges::count(kKernelFaults, status) > 0) {
    call = "work on the GPU";
    code = ACL_ERROR_RT_AICORE_EXCEPTION;
  }
  Fail(code, call, " failed with ", cudaGetErrorName(status), ": ", cudaGetErrorString(status));
}

void WatchForExit() {
  if (std::atexit([] { is_exiting = true; }) != 0) throw std::bad_alloc();
}

void RequireRunning() {
  Check(!is_exiting, ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
        "the process is exiting and CUDA has shut down, so only calls that wait or release still work");
}

void SelectGpu(int gpu) {
  RequireRunning();
  CheckCuda(cudaSetDevice(gpu), "cudaSetDevice");
}

bool SelectGpuUnlessExiting(int gpu) noexcept {
  // The call that follows reports any other failure.
  return !is_exiting && cudaSetDevice(gpu) != cudaErrorCudartUnloading;
}

}  // namespace foothill::cuda
