// Scalar helpers that kernels use with no include. This avoids <cmath>, <cstdlib> and <climits>, whose names
// (erf, div, INT_MAX) kernels may take. The empty parameter packs let a kernel's own helper of the same name
// win overloading.
#pragma once

#include <cfloat>
#include <limits>
#include <type_traits>

#include "half.h"

namespace foothill::ascendc {

// The type of `a + b`, except that like types stay as they are.
template <class A, class B, class... None>
using Promoted = std::enable_if_t<sizeof...(None) == 0 && std::is_convertible_v<A, double> &&
                                      std::is_convertible_v<B, double>,
                                  std::conditional_t<std::is_same_v<A, B>, A, decltype(A() + B())>>;

template <class A, class B>
constexpr bool IsLess(A a, B b) {
  if constexpr (std::is_integral_v<A> && std::is_integral_v<B>) {
    return static_cast<__int128_t>(a) < static_cast<__int128_t>(b);
  } else {
    return static_cast<double>(a) < static_cast<double>(b);
  }
}

}  // namespace foothill::ascendc

template <class A, class B, class... None>
constexpr foothill::ascendc::Promoted<A, B, None...> min(A a, B b, None...) {
  using Result = foothill::ascendc::Promoted<A, B>;
  return foothill::ascendc::IsLess(b, a) ? static_cast<Result>(b) : static_cast<Result>(a);
}
template <class A, class B, class... None>
constexpr foothill::ascendc::Promoted<A, B, None...> max(A a, B b, None...) {
  using Result = foothill::ascendc::Promoted<A, B>;
  return foothill::ascendc::IsLess(a, b) ? static_cast<Result>(b) : static_cast<Result>(a);
}
template <class T, class... None>
constexpr foothill::ascendc::Promoted<T, T, None...> abs(T value, None...) {
  return foothill::ascendc::IsLess(0, value) ? value : static_cast<T>(T(0) - value);
}
template <class T, class... None, class = foothill::ascendc::Promoted<T, T, None...>>
auto sqrt(T value, None...) {
  if constexpr (std::is_integral_v<T> || std::is_same_v<T, double>) {
    return static_cast<double>(__builtin_sqrtl(static_cast<long double>(value)));
  } else {
    return static_cast<T>(__builtin_sqrtf(value));
  }
}

template <class... None>
constexpr uint64_t sbitset0(uint64_t bits, int64_t index, None...) {
  return bits & ~(uint64_t{1} << (index & 63));
}
template <class... None>
constexpr uint64_t sbitset1(uint64_t bits, int64_t index, None...) {
  return bits | uint64_t{1} << (index & 63);
}

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

namespace AscendC {

// Dividing by zero does not trap on the card, so it gives 0 here.
template <class A, class B, class... None>
constexpr foothill::ascendc::Promoted<A, B, None...> DivCeil(A a, B b, None...) {
  const auto divisor = static_cast<int64_t>(b);
  return divisor == 0 ? 0 : (static_cast<int64_t>(a) + divisor - 1) / divisor;
}
template <class A, class B, class... None>
constexpr foothill::ascendc::Promoted<A, B, None...> Ceil(A a, B b, None...) {
  return AscendC::DivCeil(a, b);
}
template <class A, class B, class... None>
constexpr foothill::ascendc::Promoted<A, B, None...> AlignUp(A value, B alignment, None...) {
  return static_cast<int64_t>(AscendC::DivCeil(value, alignment)) * static_cast<int64_t>(alignment);
}

// The position of the lowest bit that equals `bit`, or -1.
template <int bit>
constexpr int64_t ScalarGetSFFValue(uint64_t value) {
  return __builtin_ffsll(static_cast<long long>(bit != 0 ? value : ~value)) - 1;
}
template <int bit>
constexpr int64_t ScalarGetCountOfValue(uint64_t value) {
  return __builtin_popcountll(bit != 0 ? value : ~value);
}
constexpr int64_t ScalarCountLeadingZero(uint64_t value) { return value == 0 ? 64 : __builtin_clzll(value); }

constexpr float ToFloat(bfloat16_t value) { return value; }
constexpr bfloat16_t ToBfloat16(float value) { return value; }

template <class A, class B>
struct IsSameType : std::is_same<A, B> {};

struct AscendCUtils {
  static constexpr int32_t GetBitSize(int32_t bytes) { return 8 * bytes; }
};

namespace Std {
using ::max;
using ::min;
using std::conditional;
using std::conditional_t;
using std::enable_if;
using std::enable_if_t;
using std::is_same;
using std::is_same_v;
}  // namespace Std

}  // namespace AscendC
