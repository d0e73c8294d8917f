// What softmax and its cross entropy share.
#if defined(FOOTHILL_OPS_REDUCE_EXPONENTIALS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_OPS_REDUCE_EXPONENTIALS_INL_H_
#undef FOOTHILL_OPS_REDUCE_EXPONENTIALS_INL_H_
#else
#define FOOTHILL_OPS_REDUCE_EXPONENTIALS_INL_H_
#endif

#include "core/simd/fold-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

// Ignores NaN, which the exponentials then carry. It is never -infinity, so that subtracting it from
// -infinity leaves that.
struct FindingShift {
  static constexpr float kStart = std::numeric_limits<float>::lowest();

  static HWY_INLINE Floats Merge(Floats a, Floats b) { return Max(a, b); }
  static double Merge(double a, double b) { return std::max(a, b); }
  static HWY_INLINE float OfLanes(Floats v) { return MaxOf(v); }
};

// What to subtract from a row so that no exponential overflows.
template <class T>
HWY_INLINE float ShiftFor(const T* x, int64_t count) {
  return static_cast<float>(FoldLong<FindingShift>(count, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    PrefetchAhead(x + i, lanes);
    return Load(x + i, lanes);
  }));
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
