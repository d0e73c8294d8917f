#pragma once

#include <cuda_runtime.h>

#include "core/error.h"

namespace foothill::cuda {

// `call` names the CUDA function that returned `status`.
inline void CheckCuda(cudaError_t status, const char* call, int32_t code = ACL_ERROR_RT_DRV_INTERNAL_ERROR) {
  if (status == cudaSuccess) return;
  Fail(code, call, " failed with ", cudaGetErrorName(status), ": ", cudaGetErrorString(status));
}

inline void SelectGpu(int gpu) { CheckCuda(cudaSetDevice(gpu), "cudaSetDevice"); }

}  // namespace foothill::cuda
