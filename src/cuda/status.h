#pragma once

#include <cuda_runtime.h>

#include "core/error.h"

namespace foothill::cuda {

// `call` names the CUDA function that returned `status`. Once a kernel has faulted, any call may return that
// fault, which then gives ACL_ERROR_RT_AICORE_EXCEPTION whatever `code` says.
void CheckCuda(cudaError_t status, const char* call, int32_t code = ACL_ERROR_RT_DRV_INTERNAL_ERROR);

// Call it once CUDA has started, so that the news of exit comes before CUDA shuts down.
void WatchForExit();
// Fails once exit has begun, after which CUDA must not be called.
void RequireRunning();

// One of these comes before every use of a GPU: for a new thread, CUDA would open a context on GPU 0. The
// second is for waiting and releasing, which need not fail at exit.
void SelectGpu(int gpu);
bool SelectGpuUnlessExiting(int gpu) noexcept;

}  // namespace foothill::cuda
