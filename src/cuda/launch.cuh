#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <limits>

#include "core/partition.h"
#include "cuda/queue.h"
#include "cuda/registry.h"
#include "cuda/status.h"

namespace foothill::cuda {

// Grids are cut for an H100. Asking the card instead would make the order of additions, and so the bits,
// depend on it.
constexpr int64_t kMultiprocessors = 132;
constexpr int kWarpSize = 32;

// All shared memory is dynamic, which lets the host harness poison it and check its bounds.
extern __shared__ uint4 shared_memory[];

struct Grid {
  static Grid Covering(int64_t items, int threads) { return {DivideRoundingUp(items, threads), threads}; }

  int64_t blocks;
  int threads;
  size_t shared_bytes = 0;
};

template <class Args>
void Launch(void (*kernel)(Args), const Grid& grid, const Args& args) {
  constexpr size_t kSharedBytesWithoutAsking = 48 << 10;
  constexpr int kMostSharedBytes = 99 << 10;  // on every GPU since sm_80
  Check(grid.blocks <= std::numeric_limits<int32_t>::max(), ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
        "these shapes need ", grid.blocks, " blocks, which is more than a CUDA grid holds");
  if (grid.shared_bytes > kSharedBytesWithoutAsking) {
    CheckCuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, kMostSharedBytes),
              "cudaFuncSetAttribute");
  }
  cudaLaunchConfig_t config{};
  config.gridDim.x = static_cast<unsigned>(grid.blocks);
  config.blockDim.x = grid.threads;
  config.gridDim.y = config.gridDim.z = config.blockDim.y = config.blockDim.z = 1;
  config.dynamicSmemBytes = grid.shared_bytes;
  config.stream = LaunchStream();
  CheckCuda(cudaLaunchKernelEx(&config, kernel, args), "cudaLaunchKernelEx");
}

// How many items each worker should take so that the work is a whole number of waves of `resident` workers.
inline int64_t ItemsPerWorker(int64_t items, int64_t resident, int64_t most) {
  const int64_t waves = DivideRoundingUp(items, resident * most);
  return DivideRoundingUp(items, resident * waves);
}

__device__ __forceinline__ int64_t ThreadInGrid() { return int64_t{blockIdx.x} * blockDim.x + threadIdx.x; }

__device__ __forceinline__ Range PartOf(const Partition& parts, int64_t part) {
  const int64_t end = (part + 1) * parts.size;
  return {part * parts.size, end < parts.total ? end : parts.total};
}

}  // namespace foothill::cuda
