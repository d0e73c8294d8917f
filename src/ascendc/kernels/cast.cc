// Every pair of types in every rounding mode. A cast goes by way of float wherever float holds the source
// exactly; the wide integers take scalar routes.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "ascendc/element_types.h"
#include "ascendc/kernels/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ascendc/kernels/cast.cc"
#include <hwy/foreach_target.h>

#include "core/simd/loops-inl.h"
#include "core/simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

using AscendC::RoundMode;

using Mask = hn::Mask<FloatTag>;

// The one rule of directed rounding. A value lies strictly between an inner result, nearer to zero, and an
// outer one: does it go to the outer?
HWY_INLINE Mask RoundsOutwards(RoundMode mode, Floats value, Mask is_halfway_or_beyond, Mask inner_is_even) {
  if (mode == RoundMode::CAST_FLOOR) return value < Zeros();
  if (mode == RoundMode::CAST_CEIL) return value > Zeros();
  if (mode == RoundMode::CAST_ROUND) return is_halfway_or_beyond;
  return mode == RoundMode::CAST_ODD ? inner_is_even : hn::FirstN(FloatTag(), 0);
}

HWY_INLINE Mask IsEven(Ints bits) {
  return RebindMask(FloatTag(), (bits & Set(IntTag(), 1)) == Zero(IntTag()));
}

HWY_INLINE Floats RoundToWhole(Floats x, RoundMode mode) {
  if (mode <= RoundMode::CAST_RINT) return math::Round(x);
  const Floats inner = math::Floor(Abs(x));
  const Floats rest = Abs(x) - inner;
  const Mask inner_is_even = math::Round(inner * Splat(0.5F)) == inner * Splat(0.5F);
  const Mask outwards = And(rest > Zeros(), RoundsOutwards(mode, x, rest >= Splat(0.5F), inner_is_even));
  return CopySign(IfThenElse(outwards, inner + Splat(1), inner), x);
}

template <class T>
HWY_INLINE Floats ValueOfBits(Ints bits) {
  return bridge::Widen<T>(hn::DemoteTo(bridge::Tag<uint16_t>(), bits));
}

// Rounds to a value that the 16-bit type T holds exactly, by stepping from the nearest one.
template <class T>
HWY_INLINE Floats RoundDirected(Floats x, RoundMode mode) {
  const IntTag tag;
  const Ints one = hn::Set(tag, 1);
  const Floats size = hn::Abs(x);
  const Ints nearest = hn::PromoteTo(tag, bridge::Narrow<T>(size));
  const auto overshot = hn::Gt(ValueOfBits<T>(nearest), size);
  const Ints below_bits = hn::Sub(nearest, hn::IfThenElseZero(hn::RebindMask(tag, overshot), one));
  const Floats below = ValueOfBits<T>(below_bits);
  const Floats above = ValueOfBits<T>(hn::Add(below_bits, one));

  const Mask outwards =
      RoundsOutwards(mode, x, Or(overshot, size - below == above - size), IsEven(below_bits));
  return CopySign(IfThenElse(And(outwards, below < size), above, below), x);
}

// For an integer that float may not hold. long double holds every one exactly.
float RoundToFloat(long double exact, RoundMode mode) {
  const auto nearest = static_cast<float>(exact);
  if (nearest == exact || mode <= RoundMode::CAST_RINT) return nearest;
  const bool overshot = (nearest > exact) == (exact > 0);
  const int32_t inner = std::bit_cast<int32_t>(nearest) - (overshot ? 1 : 0);
  const bool tie = exact - std::bit_cast<float>(inner) == std::bit_cast<float>(inner + 1) - exact;
  const Mask is_halfway_or_beyond = hn::FirstN(FloatTag(), overshot || tie ? kLanes : 0);
  const Mask outwards =
      RoundsOutwards(mode, Splat(nearest), is_halfway_or_beyond, IsEven(Set(IntTag(), inner)));
  return std::bit_cast<float>(inner + (AllFalse(FloatTag(), outwards) ? 0 : 1));
}

void RoundWideIntegers(RoundMode mode, float* dst, ascendc::Type type, const void* src, int64_t count) {
  ascendc::VisitInteger(type, [&]<class T>() {
    for (int64_t i = 0; i < count; ++i) dst[i] = RoundToFloat(static_cast<const T*>(src)[i], mode);
  });
}

// T is a float type, or an integer of at most 16 bits, or int32_t when the nearest float will do.
template <class T>
void ToFloats(float* dst, const T* src, int64_t count) {
  ForEachVector(count, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    if constexpr (!std::is_integral_v<T>) {
      Store(Load(src + i, lanes), dst + i, lanes);
    } else if constexpr (sizeof(T) == 4) {
      Store(hn::ConvertTo(FloatTag(), Load(src + i, lanes)), dst + i, lanes);
    } else {
      Store(hn::ConvertTo(FloatTag(), hn::PromoteTo(IntTag(), bridge::LoadBits(src + i, lanes))), dst + i,
            lanes);
    }
  });
}

// A float destination gets whole numbers.
template <class T>
void FromFloats(RoundMode mode, T* dst, const float* src, int64_t count) {
  if constexpr (!std::is_arithmetic_v<T>) {
    // The commonest cast by far gets a loop with no choice in it.
    if (mode <= RoundMode::CAST_RINT)
      return ForEachVector(
          count, [&](int64_t i, auto lanes) FOOTHILL_INLINE { Store(Load(src + i, lanes), dst + i, lanes); });
  }
  ForEachVector(count, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    const Floats x = Load(src + i, lanes);
    if constexpr (std::is_same_v<T, float>) {
      Store(RoundToWhole(x, mode), dst + i, lanes);
    } else if constexpr (!std::is_integral_v<T>) {
      Store(RoundDirected<T>(x, mode), dst + i, lanes);
    } else {
      const Floats clamped =
          hn::Min(hn::Max(hn::IfThenZeroElse(hn::IsNaN(x), x), Splat(-0x1p31F)), Splat(0x1.fffffep30F));
      const Ints whole = hn::ConvertTo(IntTag(), RoundToWhole(clamped, mode));
      if constexpr (sizeof(T) == 4) {
        const auto too_large = hn::RebindMask(IntTag(), hn::Ge(x, Splat(0x1p31F)));
        bridge::StoreBits(hn::IfThenElse(too_large, hn::Set(IntTag(), INT32_MAX), whole), dst + i, lanes);
      } else {
        const Ints low = hn::Set(IntTag(), std::numeric_limits<T>::min());
        const Ints high = hn::Set(IntTag(), std::numeric_limits<T>::max());
        bridge::StoreBits(hn::DemoteTo(bridge::Tag<T>(), hn::Min(hn::Max(whole, low), high)), dst + i, lanes);
      }
    }
  });
}

template <class T>
constexpr bool kHasVectorRoute = sizeof(T) <= 2 || std::is_same_v<T, float> || std::is_same_v<T, int32_t>;

void WidenToFloats(float* dst, ascendc::Type type, const void* src, int64_t count) {
  ascendc::VisitNumber(type, [&]<class T>() {
    if constexpr (kHasVectorRoute<T>) ToFloats(dst, static_cast<const T*>(src), count);
  });
}

void RoundFloats(RoundMode mode, ascendc::Type type, void* dst, const float* src, int64_t count) {
  ascendc::VisitNumber(type, [&]<class T>() {
    if constexpr (kHasVectorRoute<T>) FromFloats(mode, static_cast<T*>(dst), src, count);
  });
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill::ascendc {
namespace {

using AscendC::RoundMode;

constexpr int64_t kChunk = 1024;

bool IsWideInteger(Type type) { return !IsFloat(type) && BitsOf(type) >= 32; }

void SaturateIntegers(Type to, void* dst, Type from, const void* src, int64_t count) {
  VisitInteger(to, [&]<class To>() {
    VisitInteger(from, [&]<class From>() {
      constexpr To kLow = std::numeric_limits<To>::min();
      constexpr To kHigh = std::numeric_limits<To>::max();
      for (int64_t i = 0; i < count; ++i) {
        const From x = static_cast<const From*>(src)[i];
        static_cast<To*>(dst)[i] = std::cmp_less(x, kLow)       ? kLow
                                   : std::cmp_greater(x, kHigh) ? kHigh
                                                                : static_cast<To>(x);
      }
    });
  });
}

void SaturateWholeFloats(Type to, void* dst, const float* src, int64_t count) {
  VisitInteger(to, [&]<class To>() {
    using Limits = std::numeric_limits<To>;
    for (int64_t i = 0; i < count; ++i) {
      const float x = std::isnan(src[i]) ? 0 : std::max(src[i], static_cast<float>(Limits::min()));
      static_cast<To*>(dst)[i] = x >= static_cast<float>(Limits::max()) ? Limits::max() : static_cast<To>(x);
    }
  });
}

void CastToFloat(RoundMode mode, float* dst, Type from, const void* src, int64_t count) {
  if (!IsWideInteger(from) || (from == Type::kInt32 && mode <= RoundMode::CAST_RINT))
    return FOOTHILL_DISPATCH(WidenToFloats)(dst, from, src, count);
  FOOTHILL_DISPATCH(RoundWideIntegers)(mode, dst, from, src, count);
}

void CastFromFloat(RoundMode mode, Type to, void* dst, const float* src, int64_t count) {
  if (!IsWideInteger(to) || to == Type::kInt32)
    return FOOTHILL_DISPATCH(RoundFloats)(mode, to, dst, src, count);
  alignas(64) std::array<float, kChunk> whole;
  FOOTHILL_DISPATCH(RoundFloats)(mode, Type::kFloat, whole.data(), src, count);
  SaturateWholeFloats(to, dst, whole.data(), count);
}

void CastByWayOfFloat(RoundMode mode, Type to, void* dst, Type from, const void* src, int64_t count) {
  alignas(64) std::array<float, kChunk> floats;
  // Rounding to odd first lets the second rounding act as the only one. Integers that need it overflow half
  // anyway.
  CastToFloat(to == Type::kHalf ? RoundMode::CAST_RINT : RoundMode::CAST_ODD, floats.data(), from, src,
              count);
  CastFromFloat(mode, to, dst, floats.data(), count);
}

void CastWholeBytes(RoundMode mode, Type to, void* dst, Type from, const void* src, int64_t count) {
  if (to == from && (to != Type::kFloat || mode == RoundMode::CAST_NONE)) {
    std::memmove(dst, src, count * BytesOf(to));
  } else if (!IsFloat(to) && !IsFloat(from)) {
    SaturateIntegers(to, dst, from, src, count);
  } else if (from == Type::kFloat) {
    CastFromFloat(mode, to, dst, static_cast<const float*>(src), count);
  } else if (to == Type::kFloat) {
    CastToFloat(mode, static_cast<float*>(dst), from, src, count);
  } else {
    CastByWayOfFloat(mode, to, dst, from, src, count);
  }
}

// int4 goes by way of int8.
void CastChunk(RoundMode mode, Type to, void* dst, Type from, const void* src, int64_t count) {
  std::array<int8_t, kChunk> unpacked;
  if (from == Type::kInt4) {
    for (int64_t i = 0; i < count; ++i)
      unpacked[i] = static_cast<int8_t>(LoadNibble(static_cast<const uint8_t*>(src), i));
    CastChunk(mode, to, dst, Type::kInt8, unpacked.data(), count);
  } else if (to == Type::kInt4) {
    CastWholeBytes(mode, Type::kInt8, unpacked.data(), from, src, count);
    for (int64_t i = 0; i < count; ++i)
      StoreNibble(static_cast<uint8_t*>(dst), i, std::clamp<int>(unpacked[i], -8, 7));
  } else {
    CastWholeBytes(mode, to, dst, from, src, count);
  }
}

}  // namespace

void CastElements(RoundMode mode, Type to, void* dst, Type from, const void* src, int64_t count) {
  for (int64_t first = 0; first < count; first += kChunk) {
    CastChunk(mode, to, static_cast<uint8_t*>(dst) + first * BitsOf(to) / 8, from,
              static_cast<const uint8_t*>(src) + first * BitsOf(from) / 8, std::min(kChunk, count - first));
  }
}

}  // namespace foothill::ascendc
#endif
