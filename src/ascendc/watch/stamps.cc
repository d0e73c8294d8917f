#include "ascendc/watch/stamps.h"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ascendc/watch/stamps.cc"
#include <hwy/foreach_target.h>

#include "core/simd/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

using Words = hn::ScalableTag<int32_t>;

// There is at least one vector, and the last overlaps the one before.
template <class Visit>
HWY_INLINE void ForEachVectorOfWords(int64_t count, const Visit& visit) {
  const int64_t lanes = hn::Lanes(Words());
  HWY_UNROLL(4)
  for (int64_t i = 0; i + lanes < count; i += lanes) visit(i);
  visit(count - lanes);
}

int32_t Latest(const int32_t* stamps, int64_t count, int32_t ignored) {
  const Words d;
  auto latest = hn::Zero(d);
  ForEachVectorOfWords(count, [&](int64_t i) FOOTHILL_INLINE {
    const auto some = hn::LoadU(d, stamps + i);
    latest = hn::Max(latest, hn::IfThenZeroElse(hn::Eq(some, hn::Set(d, ignored)), some));
  });
  return hn::GetLane(hn::MaxOfLanes(d, latest));
}

void FillWords(int32_t* words, int64_t count, int32_t value) {
  ForEachVectorOfWords(
      count, [&](int64_t i) FOOTHILL_INLINE { hn::StoreU(hn::Set(Words(), value), Words(), words + i); });
}

bool HasAnyBit(const int32_t* words, int64_t count) {
  const Words d;
  auto all = hn::Zero(d);
  ForEachVectorOfWords(count, [&](int64_t i) FOOTHILL_INLINE { all = hn::Or(all, hn::LoadU(d, words + i)); });
  return !hn::AllTrue(d, hn::Eq(all, hn::Zero(d)));
}

// Calls visit(d, i) for whole vectors, and then for single words.
template <class Visit>
HWY_INLINE void ForEachWord(int64_t count, const Visit& visit) {
  const hn::ScalableTag<uint32_t> d;
  const int64_t lanes = hn::Lanes(d);
  int64_t i = 0;
  for (; i + lanes <= count; i += lanes) visit(d, i);
  for (; i < count; ++i) visit(hn::CappedTag<uint32_t, 1>(), i);
}

void Combine(uint32_t* to, const uint32_t* a, const uint32_t* b, const uint32_t* c, int64_t count) {
  ForEachWord(count, [&](auto d, int64_t i) FOOTHILL_INLINE {
    hn::StoreU(hn::Or3(hn::LoadU(d, a + i), hn::LoadU(d, b + i), hn::LoadU(d, c + i)), d, to + i);
  });
}

template <class D, class V>
HWY_INLINE V MergeAndMask(D d, V bits, uint32_t mask, V shifted) {
  return hn::And(hn::Or(bits, shifted), hn::Set(d, mask));
}

void Narrow(uint32_t* to, const uint32_t* from, int64_t count) {
  ForEachWord(2 * count, [&](auto d, int64_t i) FOOTHILL_INLINE {
    auto bits = hn::And(hn::LoadU(d, from + i), hn::Set(d, 0x55555555));
    bits = MergeAndMask(d, bits, 0x33333333, hn::ShiftRight<1>(bits));
    bits = MergeAndMask(d, bits, 0x0F0F0F0F, hn::ShiftRight<2>(bits));
    bits = MergeAndMask(d, bits, 0x00FF00FF, hn::ShiftRight<4>(bits));
    bits = MergeAndMask(d, bits, 0x0000FFFF, hn::ShiftRight<8>(bits));
    const hn::Rebind<uint16_t, decltype(d)> halves;
    hn::StoreU(hn::TruncateTo(halves, bits), halves, reinterpret_cast<uint16_t*>(to) + i);
  });
}

void Widen(uint32_t* to, const uint32_t* from, int64_t count) {
  ForEachWord(2 * count, [&](auto d, int64_t i) FOOTHILL_INLINE {
    const hn::Rebind<uint16_t, decltype(d)> halves;
    auto bits = hn::PromoteTo(d, hn::LoadU(halves, reinterpret_cast<const uint16_t*>(from) + i));
    bits = MergeAndMask(d, bits, 0x00FF00FF, hn::ShiftLeft<8>(bits));
    bits = MergeAndMask(d, bits, 0x0F0F0F0F, hn::ShiftLeft<4>(bits));
    bits = MergeAndMask(d, bits, 0x33333333, hn::ShiftLeft<2>(bits));
    bits = MergeAndMask(d, bits, 0x55555555, hn::ShiftLeft<1>(bits));
    hn::StoreU(hn::Or(bits, hn::ShiftLeft<1>(bits)), d, to + i);
  });
}

uint64_t Meeting(const int64_t* begins, const int64_t* ends, int64_t begin, int64_t end) {
  const hn::CappedTag<int64_t, 8> d;
  uint64_t meeting = 0;
  for (size_t i = 0; i < ascendc::kSpansInMask; i += hn::Lanes(d)) {
    const auto meets = hn::And(hn::Lt(hn::LoadU(d, begins + i), hn::Set(d, end)),
                               hn::Lt(hn::Set(d, begin), hn::LoadU(d, ends + i)));
    std::array<uint8_t, 8> bits = {};
    hn::StoreMaskBits(d, meets, bits.data());
    meeting |= uint64_t{bits[0]} << i;
  }
  return meeting;
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill::ascendc {

int32_t LatestOfManyStamps(const int32_t* stamps, int64_t count, int32_t ignored) {
  return FOOTHILL_DISPATCH(Latest)(stamps, count, ignored);
}
void FillManyWords(int32_t* words, int64_t count, int32_t value) {
  FOOTHILL_DISPATCH(FillWords)(words, count, value);
}
bool AnyOfManyWords(const int32_t* words, int64_t count) {
  return FOOTHILL_DISPATCH(HasAnyBit)(words, count);
}
void CombineWords(uint32_t* to, const uint32_t* a, const uint32_t* b, const uint32_t* c, int64_t count) {
  FOOTHILL_DISPATCH(Combine)(to, a, b, c, count);
}
void KeepEvenBits(uint32_t* to, const uint32_t* from, int64_t count) {
  FOOTHILL_DISPATCH(Narrow)(to, from, count);
}
void DoubleEachBit(uint32_t* to, const uint32_t* from, int64_t count) {
  FOOTHILL_DISPATCH(Widen)(to, from, count);
}
uint64_t MeetingSpans(const int64_t* begins, const int64_t* ends, int64_t begin, int64_t end) {
  return FOOTHILL_DISPATCH(Meeting)(begins, ends, begin, end);
}

}  // namespace foothill::ascendc
#endif
