#include "ascendc/watch/stamps.h"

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

}  // namespace foothill::ascendc
#endif
