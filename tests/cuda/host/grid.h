#pragma once

#include <cuda_runtime.h>

#include <functional>

namespace foothill::host {

constexpr size_t kMostSharedBytes = 99 << 10;

// Runs `thread` once for each thread of each block. Blocks, warps and lanes go in an order that keeps
// changing, and a warp runs as far ahead as it can, so that a missing barrier changes the result. Shared
// memory starts as NaN. It aborts at a barrier or shuffle that not all the threads concerned reach.
void RunGrid(const cudaLaunchConfig_t& config, const std::function<void()>& thread);

}  // namespace foothill::host
