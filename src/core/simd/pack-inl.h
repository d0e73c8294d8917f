// Rounds and stores a Pair. To bfloat16 and int8, two vectors together cost less than each alone.
#if defined(FOOTHILL_CORE_SIMD_PACK_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_CORE_SIMD_PACK_INL_H_
#undef FOOTHILL_CORE_SIMD_PACK_INL_H_
#else
#define FOOTHILL_CORE_SIMD_PACK_INL_H_
#endif

#include "core/simd/pair-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

#if HWY_TARGET != HWY_SCALAR
namespace bridge {

// Two vectors rounded to bfloat16.
class RoundedPair {
 public:
  explicit HWY_INLINE RoundedPair(Pair<Floats> v) {
#if HWY_TARGET == HWY_AVX3
    // The processor's own conversion would turn subnormals into zero.
    constexpr int kSubnormal = 0x20;
    if (HWY_LIKELY(kProcessorRoundsToBFloat16 &&
                   _kortestz_mask16_u8(_mm512_fpclass_ps_mask(v.low.raw, kSubnormal),
                                       _mm512_fpclass_ps_mask(v.high.raw, kSubnormal)) != 0)) {
      // The intrinsic would need the whole kernel to be compiled for it.
      asm("vcvtne2ps2bf16 %1, %2, %0" : "=v"(bits_.raw) : "v"(v.low.raw), "v"(v.high.raw));
    } else {
      bits_.raw = _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), RoundedByFours(v).raw);
    }
#else
    bits_ = RoundedByFours(v);
#endif
  }

  HWY_INLINE Words InMemoryOrder() const {
#if HWY_TARGET == HWY_AVX2
    return {_mm256_permute4x64_epi64(bits_.raw, 0xD8)};
#else
    static_assert(kLanes == 4 || HWY_TARGET == HWY_AVX3);
    return bits_;
#endif
  }

  HWY_INLINE Pair<Floats> Widened() const {
#if HWY_TARGET == HWY_AVX3
    return {WidenHalfOf<false>(bits_.raw), WidenHalfOf<true>(bits_.raw)};
#else
    const auto by_fours = hn::BitCast(Tag(), bits_);
    return {hn::BitCast(FloatTag(), hn::InterleaveLower(Tag(), hn::Zero(Tag()), by_fours)),
            hn::BitCast(FloatTag(), hn::InterleaveUpper(Tag(), hn::Zero(Tag()), by_fours))};
#endif
  }

 private:
  using Tag = hn::Repartition<uint16_t, WordTag>;

  // In 16-bit lanes, where each instruction works on both vectors. Every 128 bits hold four values of one and
  // four of the other, because crossing those bounds is slow. A signalling NaN may become infinite, but
  // arithmetic gives none.
  static HWY_INLINE Words RoundedByFours(Pair<Floats> v) {
    alignas(16) static constexpr uint32_t kLowerHalvesFirst[] = {0x05040100, 0x0D0C0908, 0x07060302,
                                                                 0x0F0E0B0A};
    const Words order = hn::LoadDup128(WordTag(), kLowerHalvesFirst);
    const hn::Repartition<uint64_t, WordTag> quads;
    const auto low = hn::BitCast(quads, hn::TableLookupBytes(hn::BitCast(WordTag(), v.low), order));
    const auto high = hn::BitCast(quads, hn::TableLookupBytes(hn::BitCast(WordTag(), v.high), order));
    const auto lower = hn::BitCast(Tag(), hn::InterleaveLower(quads, low, high));
    const auto upper = hn::BitCast(Tag(), hn::InterleaveUpper(quads, low, high));

    const auto is_even = hn::AndNot(upper, hn::Set(Tag(), 1));
    const auto carry = hn::ShiftRight<15>(hn::SaturatedSub(lower, is_even));
    // Saturation and Max keep the NaNs 0xFFFF and 0x7FFF from wrapping.
    const hn::RebindToSigned<Tag> signed_tag;
    const auto rounded = hn::BitCast(signed_tag, hn::SaturatedAdd(upper, carry));
    return hn::BitCast(WordTag(), hn::Max(rounded, hn::BitCast(signed_tag, upper)));
  }

  Words bits_;  // by fours, except with AVX-512
};

}  // namespace bridge

template <class T>
HWY_INLINE Pair<Floats> RoundTo(bridge::RoundedPair v) {
  return v.Widened();
}

template <class Lanes>
HWY_INLINE void Store(bridge::RoundedPair v, BFloat16* to, Twice<Lanes> /*lanes*/) {
  bridge::StoreBits(v.InMemoryOrder(), reinterpret_cast<uint32_t*>(to), Lanes());
}
#endif

// For a value that goes to more than one Store or RoundTo: it is then rounded only once.
template <class T, class V>
HWY_INLINE auto ForStoringAs(V v) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (std::is_same_v<T, BFloat16> && kIsPair<V>) {
    return bridge::RoundedPair(v);
  } else
#endif
  {
    return v;
  }
}

template <class T>
HWY_INLINE Pair<Floats> RoundTo(Pair<Floats> v) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (std::is_same_v<T, BFloat16>) return bridge::RoundedPair(v).Widened();
#endif
  return {RoundTo<T>(v.low), RoundTo<T>(v.high)};
}

template <class T, class Lanes>
HWY_INLINE void Store(Pair<Floats> v, T* to, Twice<Lanes> lanes [[maybe_unused]]) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (std::is_same_v<T, BFloat16>) return Store(bridge::RoundedPair(v), to, lanes);
#endif
#if HWY_TARGET == HWY_AVX3
  if constexpr (std::is_same_v<T, int8_t>) {
    const __m512i shorts = _mm512_packs_epi32(_mm512_cvtps_epi32(v.low.raw), _mm512_cvtps_epi32(v.high.raw));
    const __m512i order = _mm512_castsi256_si512(_mm256_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13));
    const Words bytes{_mm512_permutexvar_epi32(order, _mm512_packs_epi16(shorts, shorts))};
    const hn::Half<WordTag> half;
    auto* words = reinterpret_cast<uint32_t*>(to);
    return std::is_same_v<Lanes, StreamedLanes> ? hn::Stream(hn::LowerHalf(bytes), half, words)
                                                : hn::StoreU(hn::LowerHalf(bytes), half, words);
  }
#elif HWY_TARGET == HWY_AVX2
  if constexpr (std::is_same_v<T, int8_t>) {
    // Together they fill the 16 bytes that a streamed store needs.
    const __m256i shorts = _mm256_packs_epi32(_mm256_cvtps_epi32(v.low.raw), _mm256_cvtps_epi32(v.high.raw));
    const __m128i bytes =
        _mm_packs_epi16(_mm256_castsi256_si128(shorts), _mm256_extracti128_si256(shorts, 1));

    if constexpr (std::is_same_v<Lanes, StreamedLanes>) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to), _mm_shuffle_epi32(bytes, 0xD8));
    } else {
      _mm_storeu_si128(reinterpret_cast<__m128i*>(to), _mm_shuffle_epi32(bytes, 0xD8));
    }
    return;
  }
#endif
  Store(v.low, to, Lanes());
  Store(v.high, to + kLanes, Lanes());
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
