// Folds a run of terms into one number. The reduction engine, Softmax and Ascend C share this loop.
#if defined(FOOTHILL_CORE_SIMD_FOLD_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_CORE_SIMD_FOLD_INL_H_
#undef FOOTHILL_CORE_SIMD_FOLD_INL_H_
#else
#define FOOTHILL_CORE_SIMD_FOLD_INL_H_
#endif

#include "core/simd/loops-inl.h"
#include "core/simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

// The ways to fold. Merge takes vectors or plain numbers.
struct Adding {
  static constexpr float kStart = 0;

  template <class V>
  static HWY_INLINE V Merge(V a, V b) {
    return a + b;
  }
  static int64_t Merge(int64_t a, int64_t b) { return static_cast<int64_t>(static_cast<uint64_t>(a) + b); }
  static HWY_INLINE float OfLanes(Floats v) { return SumOf(v); }
};

struct KeepingLargest {
  static constexpr float kStart = -math::kInfinity;

  template <class V>
  static HWY_INLINE V Merge(V a, V b) {
    return math::Larger(a, b);
  }
  static HWY_INLINE float OfLanes(Floats v) { return AllFalse(FloatTag(), IsNaN(v)) ? MaxOf(v) : math::kNan; }
};

struct KeepingSmallest {
  static constexpr float kStart = math::kInfinity;

  template <class V>
  static HWY_INLINE V Merge(V a, V b) {
    return math::Smaller(a, b);
  }
  static HWY_INLINE float OfLanes(Floats v) { return AllFalse(FloatTag(), IsNaN(v)) ? MinOf(v) : math::kNan; }
};

// terms(index, lanes) gives a vector. Two levels keep each chain of additions short, so that a sum of up to
// kLongestRun terms is accurate.
template <class Way, class Terms>
HWY_INLINE float Fold(int64_t count, const Terms& terms) {
  constexpr int64_t kStep = 4 * kLanes;
  const Floats start = Splat(Way::kStart);
  Floats total = start;
  int64_t i = 0;
  while (i + kStep <= count) {
    Floats a = start, b = start, c = start, d = start;
    for (const int64_t end = std::min(count, i + 64 * kStep); i + kStep <= end; i += kStep) {
      a = Way::Merge(a, terms(i, AllLanes()));
      b = Way::Merge(b, terms(i + kLanes, AllLanes()));
      c = Way::Merge(c, terms(i + 2 * kLanes, AllLanes()));
      d = Way::Merge(d, terms(i + 3 * kLanes, AllLanes()));
    }
    total = Way::Merge(total, Way::Merge(Way::Merge(a, b), Way::Merge(c, d)));
  }
  ForEachVector(count - i, [&](int64_t j, auto lanes) FOOTHILL_INLINE {
    total = Way::Merge(total, Padded(terms(i + j, lanes), lanes, start));
  });
  return Way::OfLanes(total);
}

// The same for a run of any length.
template <class Way, class Terms>
HWY_INLINE double FoldLong(int64_t count, const Terms& terms) {
  double total = Way::kStart;
  for (int64_t begin = 0; begin < count; begin += kLongestRun) {
    const auto shifted = [&](int64_t i, auto lanes) FOOTHILL_INLINE { return terms(begin + i, lanes); };
    total = Way::Merge(total, double{Fold<Way>(std::min(kLongestRun, count - begin), shifted)});
  }
  return total;
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
