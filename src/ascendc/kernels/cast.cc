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

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

using AscendC::RoundMode;

HWY_INLINE Floats RoundToWhole(Floats x, RoundMode mode) {
  if (mode <= RoundMode::CAST_RINT) return hn::Round(x);
  if (mode == RoundMode::CAST_FLOOR) return hn::Floor(x);
  if (mode == RoundMode::CAST_CEIL) return hn::Ceil(x);
  const Floats whole = hn::Trunc(x);
  if (mode == RoundMode::CAST_TRUNC) return whole;
  const Floats rest = hn::Abs(hn::Sub(x, whole));
  const Floats halved = hn::Mul(whole, Splat(0.5F));
  const auto away = mode == RoundMode::CAST_ROUND
                        ? hn::Ge(rest, Splat(0.5F))
                        : hn::And(hn::Gt(rest, Zeros()), hn::Eq(hn::Trunc(halved), halved));
  return hn::IfThenElse(away, hn::Add(whole, hn::CopySign(Splat(1), x)), whole);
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

  auto away = hn::Lt(size, Zeros());
  if (mode == RoundMode::CAST_FLOOR) away = hn::Lt(x, Zeros());
  if (mode == RoundMode::CAST_CEIL) away = hn::Gt(x, Zeros());
  if (mode == RoundMode::CAST_ROUND)
    away = hn::Or(overshot, hn::Eq(hn::Sub(size, below), hn::Sub(above, size)));
  if (mode == RoundMode::CAST_ODD)
    away = hn::RebindMask(FloatTag(), hn::Eq(hn::And(below_bits, one), hn::Zero(tag)));
  return hn::CopySign(hn::IfThenElse(hn::And(away, hn::Lt(below, size)), above, below), x);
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
  ForEachVector(count, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    const Floats x = Load(src + i, lanes);
    if constexpr (std::is_same_v<T, float>) {
      // Every float from 2^23 up is whole already.
      Store(hn::IfThenElse(hn::Lt(hn::Abs(x), Splat(0x1p23F)), hn::CopySign(RoundToWhole(x, mode), x), x),
            dst + i, lanes);
    } else if constexpr (!std::is_integral_v<T>) {
      Store(mode <= RoundMode::CAST_RINT ? x : RoundDirected<T>(x, mode), dst + i, lanes);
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

// long double holds every 64-bit integer exactly.
float RoundToFloat(long double exact, RoundMode mode) {
  const auto nearest = static_cast<float>(exact);
  if (nearest == exact || mode <= RoundMode::CAST_RINT) return nearest;
  const bool overshot = (nearest > exact) == (exact > 0);
  const uint32_t inner = std::bit_cast<uint32_t>(nearest) - (overshot ? 1 : 0);
  const bool tie = exact - std::bit_cast<float>(inner) == std::bit_cast<float>(inner + 1) - exact;
  const bool away =
      (mode == RoundMode::CAST_FLOOR && exact < 0) || (mode == RoundMode::CAST_CEIL && exact > 0) ||
      (mode == RoundMode::CAST_ROUND && (overshot || tie)) || (mode == RoundMode::CAST_ODD && inner % 2 == 0);
  return std::bit_cast<float>(inner + (away ? 1 : 0));
}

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

void CastChunk(RoundMode mode, Type to, void* dst, Type from, const void* src, int64_t count) {
  if (from == Type::kInt4) {
    std::array<int8_t, kChunk> unpacked;
    for (int64_t i = 0; i < count; ++i)
      unpacked[i] = static_cast<int8_t>(LoadNibble(static_cast<const uint8_t*>(src), i));
    return CastChunk(mode, to, dst, Type::kInt8, unpacked.data(), count);
  }
  if (to == Type::kInt4) {
    std::array<int8_t, kChunk> unpacked;
    CastChunk(mode, Type::kInt8, unpacked.data(), from, src, count);
    for (int64_t i = 0; i < count; ++i)
      StoreNibble(static_cast<uint8_t*>(dst), i, std::clamp<int>(unpacked[i], -8, 7));
    return;
  }
  if (to == from && (to != Type::kFloat || mode == RoundMode::CAST_NONE)) {
    std::memmove(dst, src, count * BytesOf(to));
    return;
  }
  if (!IsFloat(to) && !IsFloat(from)) return SaturateIntegers(to, dst, from, src, count);

  alignas(64) std::array<float, kChunk> buffer;
  const auto* floats = static_cast<const float*>(src);
  if (from != Type::kFloat) {
    float* widened = to == Type::kFloat ? static_cast<float*>(dst) : buffer.data();
    // Large int32 values overflow half anyway, so rounding them twice does no harm there.
    const bool nearest_will_do = to == Type::kHalf || (to == Type::kFloat && mode <= RoundMode::CAST_RINT);
    if (!IsWideInteger(from) || (from == Type::kInt32 && nearest_will_do)) {
      FOOTHILL_DISPATCH(WidenToFloats)(widened, from, src, count);
    } else {
      // Rounding to odd first lets the second rounding, to 16 bits, act as the only one.
      const RoundMode first_mode = to == Type::kFloat ? mode : RoundMode::CAST_ODD;
      VisitInteger(from, [&]<class T>() {
        for (int64_t i = 0; i < count; ++i)
          widened[i] = RoundToFloat(static_cast<const T*>(src)[i], first_mode);
      });
    }
    if (to == Type::kFloat) return;
    floats = widened;
  }
  if (!IsWideInteger(to) || to == Type::kInt32)
    return FOOTHILL_DISPATCH(RoundFloats)(mode, to, dst, floats, count);
  FOOTHILL_DISPATCH(RoundFloats)(mode, Type::kFloat, buffer.data(), floats, count);
  SaturateWholeFloats(to, dst, buffer.data(), count);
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
