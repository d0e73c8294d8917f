// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011): four random words as a pure function of a key and a
// counter.
#pragma once

#include <array>
#include <cstdint>

namespace foothill {

// The seed is the key, and picks a sequence of 2^64 words that then repeats. Word n is word n % 4 of block
// n / 4, and the block's number is the counter.
struct PhiloxStream {
  static constexpr int kRounds = 10;
  static constexpr uint64_t kLastBlock = UINT64_MAX / 4;
  static constexpr std::array<uint32_t, 2> kMultipliers = {0xD2511F53, 0xCD9E8D57};
  static constexpr std::array<uint32_t, 2> kKeySteps = {0x9E3779B9, 0xBB67AE85};

  constexpr uint32_t Key(int round, int half) const {
    return static_cast<uint32_t>(seed >> (32 * half)) + round * kKeySteps[half];
  }

  constexpr std::array<uint32_t, 4> Block(uint64_t number) const {
    return Encrypt({static_cast<uint32_t>(number), static_cast<uint32_t>((number & kLastBlock) >> 32), 0, 0});
  }

  constexpr std::array<uint32_t, 4> Encrypt(std::array<uint32_t, 4> words) const {
    const auto low = [](uint64_t value) { return static_cast<uint32_t>(value); };
    for (int round = 0; round < kRounds; ++round) {
      const uint64_t first = uint64_t{kMultipliers[0]} * words[0];
      const uint64_t second = uint64_t{kMultipliers[1]} * words[2];
      words = {low(second >> 32) ^ words[1] ^ Key(round, 0), low(second),
               low(first >> 32) ^ words[3] ^ Key(round, 1), low(first)};
    }
    return words;
  }

  uint64_t seed;
};

}  // namespace foothill
