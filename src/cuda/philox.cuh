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
  explicit Philox(const PhiloxStream& stream) : offset_(stream.offset) {
    for (int round = 0; round < PhiloxStream::kRounds; ++round) {
      keys_[round] = {stream.Key(round, 0), stream.Key(round, 1)};
    }
  }

  __device__ __forceinline__ std::array<uint32_t, 4> Block(uint64_t number) const {
    std::array<uint32_t, 4> words = {Low(number), High(number), Low(offset_), High(offset_)};
#pragma unroll
    for (const std::array<uint32_t, 2>& key : keys_) {
      const uint64_t first = kFirstMultiplier * words[0];
      const uint64_t second = kSecondMultiplier * words[2];
      words = {High(second) ^ words[1] ^ key[0], Low(second), High(first) ^ words[3] ^ key[1], Low(first)};
    }
    return words;
  }

 private:
  static constexpr uint64_t kFirstMultiplier = PhiloxStream::kMultipliers[0];
  static constexpr uint64_t kSecondMultiplier = PhiloxStream::kMultipliers[1];

  __device__ __forceinline__ static uint32_t Low(uint64_t value) { return static_cast<uint32_t>(value); }
  __device__ __forceinline__ static uint32_t High(uint64_t value) { return Low(value >> 32); }

  uint64_t offset_;
  std::array<std::array<uint32_t, 2>, PhiloxStream::kRounds> keys_;
};

}  // namespace foothill::cuda
