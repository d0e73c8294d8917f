// The lanes of a vector of floats, widened to double.
#if defined(FOOTHILL_CORE_SIMD_DOUBLES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_CORE_SIMD_DOUBLES_INL_H_
#undef FOOTHILL_CORE_SIMD_DOUBLES_INL_H_
#else
#define FOOTHILL_CORE_SIMD_DOUBLES_INL_H_
#endif

#include "core/simd/pair-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

using DoubleTag = hn::ScalableTag<double>;
using Doubles = Pair<hn::Vec<DoubleTag>>;

HWY_INLINE Doubles SplatDoubles(double value) {
  return {hn::Set(DoubleTag(), value), hn::Set(DoubleTag(), value)};
}

HWY_INLINE Doubles ToDoubles(Floats v) {
#if HWY_TARGET == HWY_SCALAR
  return {hn::PromoteTo(DoubleTag(), v), hn::Zero(DoubleTag())};
#else
  const hn::Half<FloatTag> half;
  return {hn::PromoteTo(DoubleTag(), hn::LowerHalf(half, v)),
          hn::PromoteTo(DoubleTag(), hn::UpperHalf(half, v))};
#endif
}

// Both cover kLanes doubles.
HWY_INLINE Doubles LoadDoubles(const double* from) {
  return {hn::LoadU(DoubleTag(), from), hn::LoadU(DoubleTag(), from + kLanes / 2)};
}
HWY_INLINE void StoreDoubles(Doubles v, double* to) {
  hn::StoreU(v.high, DoubleTag(), to + kLanes / 2);
  hn::StoreU(v.low, DoubleTag(), to);
}

HWY_INLINE Floats RoundToFloats(Doubles v) {
#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
  // Here Highway's narrowing would make infinity finite.
  double wide[kLanes];
  float narrow[kLanes];
  StoreDoubles(v, wide);
  for (int64_t i = 0; i < kLanes; ++i) narrow[i] = static_cast<float>(wide[i]);
  return Load(narrow);
#else
  const hn::Half<FloatTag> half;
  return hn::Combine(FloatTag(), hn::DemoteTo(half, v.high), hn::DemoteTo(half, v.low));
#endif
}

// A sum for each lane, kept in double. Up to 2^29 equal terms add up exactly.
class WideSums {
 public:
  HWY_INLINE WideSums() : sums_(SplatDoubles(0)) {}

  HWY_INLINE void Add(Floats v) { sums_ = sums_ + ToDoubles(v); }
  HWY_INLINE double Total() const { return hn::GetLane(hn::SumOfLanes(DoubleTag(), sums_.low + sums_.high)); }
  HWY_INLINE Floats DividedBy(double divisor) const { return RoundToFloats(sums_ / SplatDoubles(divisor)); }

 private:
  Doubles sums_;
};

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
