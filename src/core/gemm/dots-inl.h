// What the kernels that take dot products with four columns at once have in common.
#if defined(FOOTHILL_CORE_GEMM_DOTS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_CORE_GEMM_DOTS_INL_H_
#undef FOOTHILL_CORE_GEMM_DOTS_INL_H_
#else
#define FOOTHILL_CORE_GEMM_DOTS_INL_H_
#endif

#include <array>

#include "core/gemm/block.h"
#include "core/simd/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

constexpr int kDotColumns = 4;
// How far past those columns to prefetch.
constexpr int64_t kBytesAhead = 2048;

// Calls body(0) to body(kCount - 1), unrolled, so that arrays of vectors stay in registers.
template <int kCount, class Body>
HWY_INLINE void Unrolled(const Body& body) {
  [&]<int... kIndex>(std::integer_sequence<int, kIndex...>) FOOTHILL_INLINE { (body(kIndex), ...); }
  (std::make_integer_sequence<int, kCount>());
}

// Where `count` columns start. The last is repeated if there are fewer than four.
template <class T>
HWY_INLINE std::array<const T*, kDotColumns> FourColumns(const T* first, int64_t stride, int64_t count) {
  std::array<const T*, kDotColumns> columns;
  Unrolled<kDotColumns>(
      [&](int c) FOOTHILL_INLINE { columns[c] = first + std::min<int64_t>(c, count - 1) * stride; });
  return columns;
}

#if HWY_TARGET != HWY_SCALAR
template <class Tag>
HWY_INLINE auto SumOfQuads(Tag /*tag*/, hn::Vec<Tag> v) {
  if constexpr (hn::MaxLanes(Tag()) == 4) {
    return v;
  } else {
    const hn::Half<Tag> half;
    return SumOfQuads(half, hn::LowerHalf(half, v) + hn::UpperHalf(half, v));
  }
}
#endif

// to[c] is set to, or gains, the sum of the lanes of vectors[c], for each c below `count`.
HWY_INLINE void StoreLaneSums(const Floats (&vectors)[kDotColumns], float* to, int64_t count, bool adds) {
#if HWY_TARGET == HWY_SCALAR
  const std::array sums = {SumOf(vectors[0]), SumOf(vectors[1]), SumOf(vectors[2]), SumOf(vectors[3])};
#else
  const auto merge = [](Floats a, Floats b) FOOTHILL_INLINE {
    return hn::InterleaveLower(FloatTag(), a, b) + hn::InterleaveUpper(FloatTag(), a, b);
  };
  const auto four =
      SumOfQuads(FloatTag(), merge(merge(vectors[0], vectors[2]), merge(vectors[1], vectors[3])));
  const hn::FixedTag<float, kDotColumns> tag;
  if (count >= kDotColumns) return hn::StoreU(adds ? hn::LoadU(tag, to) + four : four, tag, to);
  std::array<float, kDotColumns> sums;
  hn::StoreU(four, tag, sums.data());
#endif
  for (int c = 0; c < kDotColumns && c < count; ++c) to[c] = adds ? to[c] + sums[c] : sums[c];
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
