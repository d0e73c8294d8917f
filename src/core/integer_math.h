#pragma once

#include <algorithm>
#include <cstdint>

namespace foothill {

constexpr int64_t DivideRoundingUp(int64_t value, int64_t divisor) { return (value + divisor - 1) / divisor; }

constexpr int64_t RoundUp(int64_t value, int64_t multiple) {
  return DivideRoundingUp(value, multiple) * multiple;
}

constexpr uint64_t FirstBits(int64_t count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << std::max<int64_t>(count, 0)) - 1;
}

// For sizes, which are not negative. One that overflows then matches no tensor.
constexpr int64_t SaturatingProduct(int64_t a, int64_t b) {
  int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

// Wraps on overflow. A negative exponent gives the whole part of the quotient.
constexpr int64_t IntegerPower(int64_t base, int64_t exponent) {
  if (exponent < 0 && base != 1 && base != -1) return 0;
  uint64_t result = 1;
  auto factor = static_cast<uint64_t>(base);
  for (auto bits = static_cast<uint64_t>(exponent); bits != 0; bits >>= 1, factor *= factor) {
    if ((bits & 1) != 0) result *= factor;
  }
  return static_cast<int64_t>(result);
}

}  // namespace foothill
