// The 16-bit float types. They are classes because neither g++ 12 nor clang 14 has both built in.
#pragma once

#include <cstdint>
#include <type_traits>

// Arm's headers declare a global bfloat16_t that has no arithmetic. They come first, whether or not the
// program includes them later, and from then on the name stands for Ascend C's type.
#ifdef __aarch64__
#include <arm_neon.h>
#ifdef __ARM_FEATURE_SVE
#include <arm_sve.h>
#endif
#define bfloat16_t ascendc_bfloat16_t
#endif

namespace AscendC {

template <int kFractionBits>
class Float16Bits {
 public:
  Float16Bits() = default;
  template <class T, std::enable_if_t<std::is_convertible_v<T, double>, int> = 0>
  constexpr Float16Bits(T value) : bits_(Round(static_cast<double>(value))) {}

  constexpr operator float() const {
    const uint32_t sign = static_cast<uint32_t>(bits_ & kSign) << 16;
    const uint32_t magnitude = bits_ & (kSign - 1U);
    const uint32_t shifted = magnitude << (23 - kFractionBits);
    if (kBias == 127) return __builtin_bit_cast(float, sign | shifted);
    if (magnitude >= kInfinity) return __builtin_bit_cast(float, sign | shifted | 0x7F800000U);
    if (magnitude >> kFractionBits != 0) {
      return __builtin_bit_cast(float, sign | (shifted + ((127U - kBias) << 23)));
    }
    const float subnormal = static_cast<float>(magnitude) * 0x1p-24F;
    return sign != 0 ? -subnormal : subnormal;
  }

  constexpr Float16Bits operator-() const {
    Float16Bits negated = *this;
    negated.bits_ ^= kSign;
    return negated;
  }
  constexpr Float16Bits& operator+=(float other) { return *this = static_cast<float>(*this) + other; }
  constexpr Float16Bits& operator-=(float other) { return *this = static_cast<float>(*this) - other; }
  constexpr Float16Bits& operator*=(float other) { return *this = static_cast<float>(*this) * other; }
  constexpr Float16Bits& operator/=(float other) { return *this = static_cast<float>(*this) / other; }
  constexpr Float16Bits& operator++() { return *this += 1; }
  constexpr Float16Bits& operator--() { return *this -= 1; }
  constexpr Float16Bits operator++(int) { return Replace(static_cast<float>(*this) + 1); }
  constexpr Float16Bits operator--(int) { return Replace(static_cast<float>(*this) - 1); }

 private:
  static constexpr int kBias = (1 << (14 - kFractionBits)) - 1;
  static constexpr uint32_t kSign = 0x8000;
  static constexpr uint32_t kInfinity = kSign - (1U << kFractionBits);

  constexpr Float16Bits Replace(float value) {
    const Float16Bits before = *this;
    *this = value;
    return before;
  }

  // To nearest even, straight from double so that a literal is rounded once.
  static constexpr uint16_t Round(double value) {
    const auto wide = __builtin_bit_cast(uint64_t, value);
    const uint64_t sign = (wide >> 48) & kSign;
    const uint64_t one = uint64_t{1} << 52;
    const uint64_t fraction = wide & (one - 1);
    const int exponent = static_cast<int>((wide >> 52) & 0x7FF) - 1023;
    if (exponent == 1024 && fraction != 0) return static_cast<uint16_t>(sign | (kSign - 1));
    if (exponent > kBias) return static_cast<uint16_t>(sign | kInfinity);
    const int biased = exponent + kBias;
    const int dropped = 52 - kFractionBits + (biased < 1 ? 1 - biased : 0);
    if (dropped > 53) return static_cast<uint16_t>(sign);
    const uint64_t digits = one | fraction;
    const uint64_t kept =
        (digits + (uint64_t{1} << (dropped - 1)) - 1 + ((digits >> dropped) & 1)) >> dropped;
    return static_cast<uint16_t>(sign | (kept + (biased < 1 ? 0 : uint64_t(biased - 1) << kFractionBits)));
  }

  uint16_t bits_;
};

// Like types give their own type. Mixed operands use the built-in operators on float.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator.
#define FOOTHILL_HALF_OPERATOR(op)                                                       \
  template <int kBits>                                                                   \
  constexpr Float16Bits<kBits> operator op(Float16Bits<kBits> a, Float16Bits<kBits> b) { \
    return static_cast<float>(a) op static_cast<float>(b);                               \
  }
FOOTHILL_HALF_OPERATOR(+)
FOOTHILL_HALF_OPERATOR(-)
FOOTHILL_HALF_OPERATOR(*)
FOOTHILL_HALF_OPERATOR(/)
#undef FOOTHILL_HALF_OPERATOR
// NOLINTEND(bugprone-macro-parentheses)

using half = Float16Bits<10>;
using bfloat16_t = Float16Bits<7>;

// A signed 4-bit integer. Tensors hold two in a byte, the low nibble first.
class int4b_t {
 public:
  int4b_t() = default;
  constexpr int4b_t(int value) : nibble_(static_cast<uint8_t>(value & 15)) {}
  constexpr operator int() const { return ((nibble_ & 15) ^ 8) - 8; }

 private:
  uint8_t nibble_;
};

}  // namespace AscendC

using half = AscendC::half;
using bfloat16_t = AscendC::bfloat16_t;
using float32_t = float;
