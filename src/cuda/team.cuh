// A team is the threads that share one reduction: a power of two within a warp, or else a whole block.
#pragma once

#include <bit>

#include "cuda/launch.cuh"

namespace foothill::cuda {

template <class Number>
struct alignas(2 * sizeof(Number)) Pair {
  template <class Other>
  __device__ __forceinline__ void operator+=(Pair<Other> other) {
    first += other.first;
    second += other.second;
  }

  Number first;
  Number second;
};

struct Teams {
  static constexpr int kLargest = 512;
  static constexpr int kMostWarps = kLargest / kWarpSize;
  // What teams use at the start of shared memory: two buffers with a pair of doubles for each warp.
  static constexpr int kSharedPacks = 2 * kMostWarps;

  // The smallest size that is at least `threads`, which is at most kLargest.
  static int SizeFor(int64_t threads) {
    return static_cast<int>(threads > kWarpSize ? RoundUp(threads, kWarpSize)
                                                : std::bit_ceil(static_cast<uint64_t>(threads)));
  }

  Grid ToGrid(size_t shared_bytes_per_thread = 0) const {
    constexpr int64_t kMostTeams = 1 << 30;
    Check(count <= kMostTeams, ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "these shapes need ", count,
          " teams of threads, but the CUDA device's limit is ", kMostTeams);
    const int threads = size > kWarpSize ? size : 128;
    return {DivideRoundingUp(count * size, threads), threads,
            kSharedPacks * sizeof(uint4) + threads * shared_bytes_per_thread};
  }

  int64_t count;
  int size;
};

class Team {
 public:
  __device__ __forceinline__ explicit Team(const Teams& teams)
      : size_(teams.size),
        lane_(static_cast<int>(threadIdx.x % size_)),
        index_(static_cast<int>(blockIdx.x * (blockDim.x / size_) + threadIdx.x / size_)) {}

  __device__ __forceinline__ int size() const { return size_; }
  __device__ __forceinline__ int lane() const { return lane_; }
  // The last block may hold teams beyond the count, which must return at once.
  __device__ __forceinline__ int index() const { return index_; }

  // Adds in a fixed order, and gives every thread the same bits.
  template <class Number>
  __device__ __forceinline__ Pair<Number> Sum(Pair<Number> sums) {
    if (size_ < kWarpSize) {
      const unsigned mask = ((1U << size_) - 1) << (threadIdx.x % kWarpSize & -size_);
      for (int distance = size_ / 2; distance > 0; distance /= 2) sums += Exchange(mask, sums, distance);
      return sums;
    }
#pragma unroll
    for (int distance = kWarpSize / 2; distance > 0; distance /= 2) sums += Exchange(~0U, sums, distance);
    if (size_ == kWarpSize) return sums;

    // Buffers alternate, so that one barrier is enough: nobody can be two sums ahead of anybody else.
    buffer_ ^= Teams::kMostWarps;
    auto* of_warps = reinterpret_cast<Pair<Number>*>(shared_memory + buffer_);
    if (threadIdx.x % kWarpSize == 0) of_warps[threadIdx.x / kWarpSize] = sums;
    __syncthreads();
    const int warp = static_cast<int>(threadIdx.x % Teams::kMostWarps);
    sums = warp < size_ / kWarpSize ? of_warps[warp] : Pair<Number>{};
#pragma unroll
    for (int distance = Teams::kMostWarps / 2; distance > 0; distance /= 2)
      sums += Exchange(~0U, sums, distance);
    return sums;
  }

 private:
  template <class Number>
  __device__ __forceinline__ static Pair<Number> Exchange(unsigned mask, Pair<Number> own, int distance) {
    return {__shfl_xor_sync(mask, own.first, distance), __shfl_xor_sync(mask, own.second, distance)};
  }

  int size_;
  int lane_;
  int index_;
  int buffer_ = 0;
};

}  // namespace foothill::cuda
