// The bridge to Highway. Kernels compute on vectors of float; this file widens what they load, rounds what
// they store, and keeps both inside the buffer at its ragged end. Differences between Highway versions end
// here.
#if defined(FOOTHILL_CORE_SIMD_VECTOR_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_CORE_SIMD_VECTOR_INL_H_
#undef FOOTHILL_CORE_SIMD_VECTOR_INL_H_
#else
#define FOOTHILL_CORE_SIMD_VECTOR_INL_H_
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "core/float16.h"
#include "core/simd/dispatch.h"

// Elsewhere Highway's float16 conversions truncate and lose infinity and NaN, and its MulAdd rounds twice.
#undef FOOTHILL_HAS_HALF_AND_FMA
#define FOOTHILL_HAS_HALF_AND_FMA (HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2 || HWY_ARCH_ARM_A64)

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::ScalableTag<float>;
using IntTag = hn::RebindToSigned<FloatTag>;
using WordTag = hn::RebindToUnsigned<FloatTag>;
using Floats = hn::Vec<FloatTag>;
using Ints = hn::Vec<IntTag>;
using Words = hn::Vec<WordTag>;

constexpr int64_t kLanes = hn::MaxLanes(FloatTag());
constexpr int64_t kCacheLine = 64;

// Which lanes a load or store covers.
struct AllLanes {};
struct StreamedLanes : AllLanes {};  // Stores bypass the cache, and must be aligned.
struct FirstLanes {
  int64_t count;  // from 1 to kLanes; the other lanes load as zero
};

HWY_INLINE Floats Splat(float value) { return hn::Set(FloatTag(), value); }
HWY_INLINE Floats Zeros() { return hn::Zero(FloatTag()); }
HWY_INLINE float SumOf(Floats v) { return hn::GetLane(hn::SumOfLanes(FloatTag(), v)); }
HWY_INLINE float MaxOf(Floats v) { return hn::GetLane(hn::MaxOfLanes(FloatTag(), v)); }
HWY_INLINE float MinOf(Floats v) { return hn::GetLane(hn::MinOfLanes(FloatTag(), v)); }

HWY_INLINE Ints AsInts(Floats v) { return hn::BitCast(IntTag(), v); }
HWY_INLINE Words AsWords(Floats v) { return hn::BitCast(WordTag(), v); }
HWY_INLINE Floats ToFloats(Ints v) { return hn::ConvertTo(FloatTag(), v); }

// For floats that go from memory to a bfloat16 Store with no arithmetic between. All ones is a quiet NaN.
HWY_INLINE Floats Quieted(Floats v) { return hn::Or(v, hn::VecFromMask(FloatTag(), hn::IsNaN(v))); }

// The true sum, rounded once. Added as integers it could wrap, and as floats it could cancel what rounding
// lost.
HWY_INLINE Floats AddExactly(Ints a, Ints b) {
  const Ints sum = a + b;
  if (HWY_LIKELY(hn::AllFalse(IntTag(), ((a ^ sum) & (b ^ sum)) < hn::Zero(IntTag())))) return ToFloats(sum);
  const Ints high = hn::ShiftRight<16>(a) + hn::ShiftRight<16>(b);
  return hn::MulAdd(ToFloats(high), Splat(65536), ToFloats(sum - hn::ShiftLeft<16>(high)));
}

// function(lanes...) for each lane in turn: for what has no vector form, or is rare.
template <class Function, class V, class... Vs>
HWY_INLINE V PerLane(const Function& function, V first, Vs... others) {
  const hn::DFromV<V> tag;
  hn::TFromV<V> lanes[1 + sizeof...(Vs)][hn::MaxLanes(tag)];
  size_t row = 0;
  hn::StoreU(first, tag, lanes[0]);
  (hn::StoreU(others, tag, lanes[++row]), ...);
  [&]<size_t... kOther>(std::index_sequence<kOther...>) FOOTHILL_INLINE {
    for (size_t i = 0; i < hn::MaxLanes(tag); ++i)
      lanes[0][i] = function(lanes[0][i], lanes[1 + kOther][i]...);
  }
  (std::index_sequence_for<Vs...>());
  return hn::LoadU(tag, lanes[0]);
}

// Replaces the lanes past the end, so that they do not disturb a reduction.
HWY_INLINE Floats Padded(Floats v, AllLanes /*lanes*/, Floats /*padding*/ = Zeros()) { return v; }
HWY_INLINE Floats Padded(Floats v, FirstLanes lanes, Floats padding = Zeros()) {
  return hn::IfThenElse(hn::FirstN(FloatTag(), lanes.count), v, padding);
}

namespace bridge {

template <class Lane>
using Tag = hn::Rebind<Lane, FloatTag>;

// Fixed-size moves, because a call to memcpy would spill every live vector.
template <int kMostBytes>
HWY_INLINE void CopyFewBytes(void* to, const void* from, int64_t bytes) {
  if constexpr (kMostBytes > 0) {
    const int64_t step = bytes & kMostBytes;
    if (step != 0) std::memcpy(to, from, kMostBytes);
    CopyFewBytes<kMostBytes / 2>(static_cast<char*>(to) + step, static_cast<const char*>(from) + step, bytes);
  }
}

template <class Lane>
HWY_INLINE auto LoadBits(const Lane* from, AllLanes /*lanes*/) {
  return hn::LoadU(Tag<Lane>(), from);
}

template <class Lane>
HWY_INLINE auto LoadBits(const Lane* from, FirstLanes lanes) {
  const Tag<Lane> tag;
#if HWY_TARGET == HWY_AVX3
  return hn::MaskedLoad(hn::FirstN(tag, lanes.count), tag, from);
#else
#if HWY_TARGET == HWY_AVX2
  // AVX2 masks whole 32-bit words only.
  if constexpr (sizeof(Lane) == 4) return hn::MaskedLoad(hn::FirstN(tag, lanes.count), tag, from);
  if constexpr (sizeof(Lane) == 2) {
    const hn::Repartition<int32_t, Tag<Lane>> pair_tag;
    const auto mask = hn::VecFromMask(pair_tag, hn::FirstN(pair_tag, lanes.count / 2));
    const decltype(mask) pairs{_mm_maskload_epi32(reinterpret_cast<const int*>(from), mask.raw)};
    const auto last = hn::IfThenElseZero(hn::FirstN(tag, lanes.count), hn::Set(tag, from[lanes.count - 1]));
    return hn::IfThenElse(hn::FirstN(tag, lanes.count & ~1), hn::BitCast(tag, pairs), last);
  }
#endif
  HWY_ALIGN Lane buffer[kLanes] = {};
  CopyFewBytes<sizeof(buffer)>(buffer, from, lanes.count * sizeof(Lane));
  return hn::Load(tag, buffer);
#endif
}

template <class Lane>
HWY_INLINE void StoreBits(hn::Vec<Tag<Lane>> v, Lane* to, AllLanes /*lanes*/) {
  hn::StoreU(v, Tag<Lane>(), to);
}

template <class Lane>
HWY_INLINE void StoreBits(hn::Vec<Tag<Lane>> v, Lane* to, StreamedLanes /*lanes*/) {
  // Highway streams 16 bytes even for a shorter vector.
  if constexpr (kLanes * sizeof(Lane) >= 16) {
    hn::Stream(v, Tag<Lane>(), to);
  } else {
    hn::StoreU(v, Tag<Lane>(), to);
  }
}

template <class Lane>
HWY_INLINE void StoreBits(hn::Vec<Tag<Lane>> v, Lane* to, FirstLanes lanes) {
#if HWY_TARGET == HWY_AVX3
  hn::BlendedStore(v, hn::FirstN(Tag<Lane>(), lanes.count), Tag<Lane>(), to);
#else
  HWY_ALIGN Lane buffer[kLanes];
  hn::Store(v, Tag<Lane>(), buffer);
  CopyFewBytes<sizeof(buffer)>(to, buffer, lanes.count * sizeof(Lane));
#endif
}

using Shorts = hn::Vec<Tag<uint16_t>>;

// The rounded bfloat16 in the upper half of each word; the lower half is junk. Highway 1.0 would truncate.
HWY_INLINE Words RoundToUpperHalf(Floats v) {
  const WordTag tag;
  const Words bits = hn::BitCast(tag, v);
  // Ties go to even: -1 where the last kept bit is clear. A comparison, because shifts are the scarcer
  // instructions.
  const Words even = hn::VecFromMask(tag, (bits & hn::Set(tag, 0x10000)) == hn::Zero(tag));
  const Words rounded = bits + hn::Set(tag, 0x8000) + even;
  // All ones is a NaN too.
  return hn::Or(rounded, hn::BitCast(tag, hn::VecFromMask(FloatTag(), hn::IsNaN(v))));
}

HWY_INLINE Shorts UpperHalves(Words v) {
  return hn::DemoteTo(Tag<uint16_t>(), hn::BitCast(IntTag(), hn::ShiftRight<16>(v)));
}

template <class T>
HWY_INLINE Shorts Narrow(Floats v) {
  if constexpr (std::is_same_v<T, BFloat16>) {
    return UpperHalves(RoundToUpperHalf(v));
  } else {
    const Tag<uint16_t> tag;
#if FOOTHILL_HAS_HALF_AND_FMA
    return hn::BitCast(tag, hn::DemoteTo(Tag<hwy::float16_t>(), v));
#else
    HWY_ALIGN float wide[kLanes];
    HWY_ALIGN uint16_t narrow[kLanes];
    hn::Store(v, FloatTag(), wide);
    for (int64_t i = 0; i < kLanes; ++i) narrow[i] = Half::From(wide[i]).bits;
    return hn::Load(tag, narrow);
#endif
  }
}

#if HWY_TARGET == HWY_AVX3
// Half of 32 bfloat16 values as floats, in one shuffle where widening and shifting would take two.
template <bool kSecondHalf>
HWY_INLINE Floats WidenHalfOf(__m512i bits) {
  const Words lanes{_mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)};
  const Words sources = hn::ShiftLeft<16>(lanes + hn::Set(WordTag(), kSecondHalf ? kLanes : 0));
  return hn::BitCast(FloatTag(), Words{_mm512_maskz_permutexvar_epi16(0xAAAAAAAA, sources.raw, bits)});
}
#endif

template <class T>
HWY_INLINE Floats Widen(Shorts bits) {
  if constexpr (std::is_same_v<T, BFloat16>) {
#if HWY_TARGET == HWY_AVX3
    return WidenHalfOf<false>(_mm512_castsi256_si512(bits.raw));
#else
    return hn::BitCast(FloatTag(), hn::ShiftLeft<16>(hn::PromoteTo(WordTag(), bits)));
#endif
  } else {
#if FOOTHILL_HAS_HALF_AND_FMA
    return hn::PromoteTo(FloatTag(), hn::BitCast(Tag<hwy::float16_t>(), bits));
#else
    HWY_ALIGN uint16_t narrow[kLanes];
    HWY_ALIGN float wide[kLanes];
    hn::Store(bits, Tag<uint16_t>(), narrow);
    for (int64_t i = 0; i < kLanes; ++i) wide[i] = static_cast<float>(Half{narrow[i]});
    return hn::Load(FloatTag(), wide);
#endif
  }
}

}  // namespace bridge

// float, Half, BFloat16 and int8_t load as Floats; int32_t loads as Ints.
template <class T, class Lanes = AllLanes>
HWY_INLINE auto Load(const T* from, Lanes lanes = {}) {
  if constexpr (sizeof(T) == 4) {
    return bridge::LoadBits(from, lanes);
  } else if constexpr (std::is_same_v<T, int8_t>) {
    return hn::ConvertTo(FloatTag(), hn::PromoteTo(IntTag(), bridge::LoadBits(from, lanes)));
#if HWY_TARGET == HWY_AVX2
  } else if constexpr (std::is_same_v<T, BFloat16> && std::is_base_of_v<AllLanes, Lanes>) {
    // One shuffle where widening and shifting would take two. An index with its top bit set gives zero.
    HWY_ALIGN static constexpr uint32_t kUpperHalves[] = {0x01008080, 0x03028080, 0x05048080, 0x07068080,
                                                          0x09088080, 0x0B0A8080, 0x0D0C8080, 0x0F0E8080};
    const Words twice{_mm256_broadcastsi128_si256(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)))};
    return hn::BitCast(FloatTag(), hn::TableLookupBytesOr0(twice, hn::Load(WordTag(), kUpperHalves)));
#endif
  } else {
    return bridge::Widen<T>(bridge::LoadBits(reinterpret_cast<const uint16_t*>(from), lanes));
  }
}

HWY_INLINE Ints LoadBytes(const int8_t* from) {
  return hn::PromoteTo(IntTag(), hn::LoadU(hn::Rebind<int8_t, IntTag>(), from));
}

// Rounds to nearest even. To int8_t it saturates, but must be given a number that fits 32 bits.
template <class T, class Lanes = AllLanes>
HWY_INLINE void Store(Floats v, T* to, Lanes lanes = {}) {
  if constexpr (std::is_same_v<T, float>) {
    bridge::StoreBits(v, to, lanes);
  } else if constexpr (std::is_same_v<T, int8_t>) {
    bridge::StoreBits(hn::DemoteTo(bridge::Tag<int8_t>(), hn::NearestInt(v)), to, lanes);
  } else {
    bridge::StoreBits(bridge::Narrow<T>(v), reinterpret_cast<uint16_t*>(to), lanes);
  }
}

// What storing as T and loading again would give. Beside a Store of the same value, the compiler rounds once.
template <class T>
HWY_INLINE Floats RoundTo(Floats v) {
  if constexpr (std::is_same_v<T, float>) {
    return v;
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return hn::BitCast(FloatTag(), hn::And(bridge::RoundToUpperHalf(v), hn::Set(WordTag(), 0xFFFF0000)));
  } else {
    return bridge::Widen<T>(bridge::Narrow<T>(v));
  }
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
