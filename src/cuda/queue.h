#pragma once

#include <cuda_runtime.h>

#include <memory>

#include "runtime/accelerator.h"

namespace foothill::cuda {

// A queue is a CUDA stream, and a mark a CUDA event.
std::unique_ptr<GpuQueue> NewStreamQueue(int gpu);

// The stream of the GpuQueue::Launch that this thread is in.
cudaStream_t LaunchStream();

}  // namespace foothill::cuda
