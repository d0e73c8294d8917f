// The two 16-bit float types, as storage. Narrowing rounds to nearest even and keeps NaN a NaN.
#pragma once

#include <bit>
#include <cstdint>

namespace foothill {

struct Half {
  uint16_t bits;

  static constexpr Half From(float value) {
    constexpr uint32_t kInfinity = 0x7F800000;
    constexpr uint32_t kOverflow = 0x47800000;        // 65536
    constexpr uint32_t kSmallestNormal = 0x38800000;  // 2^-14
    const uint32_t all = std::bit_cast<uint32_t>(value);
    const uint32_t magnitude = all & 0x7FFFFFFF;
    uint32_t narrow = 0;
    if (magnitude >= kOverflow) {
      narrow = magnitude > kInfinity ? 0x7E00 : 0x7C00;
    } else if (magnitude < kSmallestNormal) {
      // Floats near 0.5 are 2^-24 apart, as half's subnormals are, so the addition does the rounding.
      narrow =
          std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) - std::bit_cast<uint32_t>(0.5F);
    } else {
      narrow = (magnitude - kBiasDifference + 0xFFF + ((magnitude >> 13) & 1)) >> 13;
    }
    return {static_cast<uint16_t>(((all >> 16) & 0x8000) | narrow)};
  }

  constexpr explicit operator float() const {
    const uint32_t magnitude = bits & 0x7FFFU;
    uint32_t wide = (magnitude << 13) + kBiasDifference;
    if (magnitude >= 0x7C00) wide |= 0x7F800000;
    if (magnitude < 0x0400) wide = std::bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
    return std::bit_cast<float>(wide | (bits & 0x8000U) << 16);
  }

 private:
  static constexpr uint32_t kBiasDifference = (127 - 15) << 23;
};

struct BFloat16 {
  uint16_t bits;

  static constexpr BFloat16 From(float value) {
    const uint32_t all = std::bit_cast<uint32_t>(value);
    if ((all & 0x7FFFFFFF) > 0x7F800000) return {0x7FC0};
    return {static_cast<uint16_t>((all + 0x7FFF + ((all >> 16) & 1)) >> 16)};
  }

  constexpr explicit operator float() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
};

// Rounds a float to any of the three float types.
template <class T>
constexpr T FromFloat(float value) {
  if constexpr (sizeof(T) == 2) {
    return T::From(value);
  } else {
    return value;
  }
}

// Narrows to float and sets the last bit if anything was lost. Rounding the result again, to 16 bits, then
// gives what rounding the exact value once would.
template <class Wide>
constexpr float RoundToOddFloat(Wide value) {
  const auto nearest = static_cast<float>(value);
  const auto back = static_cast<Wide>(nearest);
  if (!(back < value || back > value)) return nearest;
  const bool overshot = (back > value) == (value > 0);
  return std::bit_cast<float>((std::bit_cast<uint32_t>(nearest) - (overshot ? 1 : 0)) | 1);
}

}  // namespace foothill
