// Turns rows into columns, and back, in registers.
#if defined(FOOTHILL_CORE_SIMD_SHUFFLES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_CORE_SIMD_SHUFFLES_INL_H_
#undef FOOTHILL_CORE_SIMD_SHUFFLES_INL_H_
#else
#define FOOTHILL_CORE_SIMD_SHUFFLES_INL_H_
#endif

#include "core/simd/pair-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

#if HWY_TARGET != HWY_SCALAR
namespace bridge {

// The even lanes of two vectors and their odd ones, and the reverse. AVX2 does it in each half by itself,
// because crossing halves is slow.
HWY_INLINE Pair<Floats> Unzipped(Floats low, Floats high) {
#if HWY_TARGET == HWY_AVX2
  return {{_mm256_shuffle_ps(low.raw, high.raw, 0x88)}, {_mm256_shuffle_ps(low.raw, high.raw, 0xDD)}};
#else
  return {hn::ConcatEven(FloatTag(), high, low), hn::ConcatOdd(FloatTag(), high, low)};
#endif
}

HWY_INLINE Pair<Floats> Zipped(Floats even, Floats odd) {
#if HWY_TARGET == HWY_AVX3
  const __m512i low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
  const __m512i high = _mm512_add_epi32(low, _mm512_set1_epi32(kLanes / 2));
  return {{_mm512_permutex2var_ps(even.raw, low, odd.raw)},
          {_mm512_permutex2var_ps(even.raw, high, odd.raw)}};
#else
  return {hn::InterleaveLower(FloatTag(), even, odd), hn::InterleaveUpper(FloatTag(), even, odd)};
#endif
}

HWY_INLINE Pair<Floats> HalvesTraded(Floats first, Floats second) {
  return {hn::ConcatLowerLower(FloatTag(), second, first), hn::ConcatUpperUpper(FloatTag(), second, first)};
}

// Shuffles neighbours, and puts the two results half the array apart.
template <auto kShuffle, int kCount>
HWY_INLINE void Deal(Floats (&vectors)[kCount]) {
  Floats next[kCount];
#pragma GCC unroll 8
  for (int i = 0; i < kCount / 2; ++i) {
    const Pair<Floats> pair = kShuffle(vectors[2 * i], vectors[2 * i + 1]);
    next[i] = pair.low;
    next[i + kCount / 2] = pair.high;
  }
#pragma GCC unroll 16
  for (int i = 0; i < kCount; ++i) vectors[i] = next[i];
}

// Shuffles vectors that are half the array apart, and makes the two results neighbours.
template <auto kShuffle, int kCount>
HWY_INLINE void Riffle(Floats (&vectors)[kCount]) {
  Floats next[kCount];
#pragma GCC unroll 8
  for (int i = 0; i < kCount / 2; ++i) {
    const Pair<Floats> pair = kShuffle(vectors[i], vectors[i + kCount / 2]);
    next[2 * i] = pair.low;
    next[2 * i + 1] = pair.high;
  }
#pragma GCC unroll 16
  for (int i = 0; i < kCount; ++i) vectors[i] = next[i];
}

}  // namespace bridge
#endif

// kLanes rows of kWidth elements, one after another, become one vector for each column. kWidth is a power of
// two.
template <int kWidth>
HWY_INLINE void UnzipRows([[maybe_unused]] Floats (&vectors)[kWidth]) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (kWidth > 1) {
    if constexpr (HWY_TARGET == HWY_AVX2) bridge::Riffle<bridge::HalvesTraded>(vectors);
#pragma GCC unroll 4
    for (int done = 1; done < kWidth; done *= 2) bridge::Deal<bridge::Unzipped>(vectors);
  }
#endif
}

// The reverse.
template <int kWidth>
HWY_INLINE void ZipColumns([[maybe_unused]] Floats (&vectors)[kWidth]) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (kWidth > 1) {
#pragma GCC unroll 4
    for (int done = 1; done < kWidth; done *= 2) bridge::Riffle<bridge::Zipped>(vectors);
    if constexpr (HWY_TARGET == HWY_AVX2) bridge::Deal<bridge::HalvesTraded>(vectors);
  }
#endif
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
