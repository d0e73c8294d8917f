// The mean and variance of a run of at most kLongestRun elements.
#if defined(FOOTHILL_OPS_ROW_NORM_ENGINE_MOMENTS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_OPS_ROW_NORM_ENGINE_MOMENTS_INL_H_
#undef FOOTHILL_OPS_ROW_NORM_ENGINE_MOMENTS_INL_H_
#else
#define FOOTHILL_OPS_ROW_NORM_ENGINE_MOMENTS_INL_H_
#endif

#include "core/simd/loops-inl.h"
#include "ops/row_norm/engine/moments.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

// `per_element` is 1 / count.
template <class T>
HWY_INLINE Moments MomentsOfRun(const T* x, int64_t count, double per_element, Centering centering,
                                double epsilon, const Lookahead<T> later) {
  // The variance is a difference of two averages, which is accurate only about a center near the mean. Zero
  // usually is near; otherwise the first round finds one that is.
  const auto sums_of = [&](auto deviation) FOOTHILL_INLINE {
    return SumTwo(count, [&](int64_t i, auto lanes, auto& first, auto& second) FOOTHILL_INLINE {
      later.Fetch(i, lanes);
      const auto d = deviation(Load(x + i, lanes), lanes);
      first = first + d;
      second = MulAdd(d, d, second);
    });
  };
  float center = 0;
  for (int round = 0;; ++round) {
    const SumPair sums = round == 0 ? sums_of([](auto v, auto /*lanes*/) FOOTHILL_INLINE { return v; })
                                    : sums_of([center](auto v, auto lanes) FOOTHILL_INLINE {
                                        return Padded(v - Splat(center), lanes);
                                      });
    const double shift = centering == Centering::kSubtractMean ? sums.first * per_element : 0;
    const double square = sums.second * per_element;
    const bool squares_fit_float = square + epsilon > kSmallestSafeSquare && square <= kLargestSafeSquare;
    if (!squares_fit_float) break;
    if (shift * shift <= 0.8 * square) return {center + shift, square - shift * shift};
    if (round == 2) break;
    center = static_cast<float>(center + shift);
  }
  return MomentsInDouble(x, count, centering);
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
