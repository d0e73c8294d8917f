#pragma once

#include <cuda_runtime.h>

#include <array>
#include <cstdint>

#include "core/philox.h"

namespace foothill::cuda {

// PhiloxStream with its round keys worked out, so that a kernel reads them as constants. PhiloxStream::Block
// itself must not be called there: it indexes host arrays, which nvcc turns into a trap without a warning.
class Philox {
 public:
  explicit Philox(const PhiloxStream& stream) {
    for (int round = 0; round < PhiloxStream::kRounds; ++round) {
      keys_[round] = {stream.Key(round, 0), stream.Key(round, 1)};
    }
  }

  __device__ __forceinline__ std::array<uint32_t, 4> Block(uint64_t number) const {
    std::array<uint32_t, 4> words = {Low(number), High(number & kLastBlock), 0, 0};
#pragma unroll
    for (const std::array<uint32_t, 2>& key : keys_) {
      const uint64_t first = kFirstMultiplier * words[0];
      const uint64_t second = kSecondMultiplier * words[2];
      words = {High(second) ^ words[1] ^ key[0], Low(second), High(first) ^ words[3] ^ key[1], Low(first)};
    }
    return words;
  }

  // The kCount words from `position` on, for a multiple of 4. Away from a block's start they span one more.
  template <int kCount>
  __device__ __forceinline__ std::array<uint32_t, kCount> Words(uint64_t position) const {
    const int skew = static_cast<int>(position % 4);
    std::array<uint32_t, kCount + 4> spanned = {};
#pragma unroll
    for (int first = 0; first <= kCount; first += 4) {
      if (first == kCount && skew == 0) break;
      const std::array<uint32_t, 4> block = Block(position / 4 + first / 4);
#pragma unroll
      for (int i = 0; i < 4; ++i) spanned[first + i] = block[i];
    }
    // Indexing by `skew` would move the array from registers to memory.
    std::array<uint32_t, kCount> words;
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      const uint32_t even = skew < 2 ? spanned[i] : spanned[i + 2];
      const uint32_t odd = skew < 2 ? spanned[i + 1] : spanned[i + 3];
      words[i] = skew % 2 == 0 ? even : odd;
    }
    return words;
  }

 private:
  static constexpr uint64_t kLastBlock = PhiloxStream::kLastBlock;
  static constexpr uint64_t kFirstMultiplier = PhiloxStream::kMultipliers[0];
  static constexpr uint64_t kSecondMultiplier = PhiloxStream::kMultipliers[1];

  __device__ __forceinline__ static uint32_t Low(uint64_t value) { return static_cast<uint32_t>(value); }
  __device__ __forceinline__ static uint32_t High(uint64_t value) { return Low(value >> 32); }

  std::array<std::array<uint32_t, 2>, PhiloxStream::kRounds> keys_;
};

}  // namespace foothill::cuda
