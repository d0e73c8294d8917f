#include "ops/attention/engine/running_softmax.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/attention/engine/running_softmax.cc"
#include <hwy/foreach_target.h>

#include "ops/reduce/exponentials-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

void Advance(RunningSoftmax& softmax, float* products, int64_t count, Range visible, float scale,
             const float* bias) {
  std::fill(products, products + visible.begin, 0.0F);
  std::fill(products + visible.end, products + count, 0.0F);
  float* scores = products + visible.begin;
  const float largest = Fold<FindingShift>(visible.size(), [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    const Floats added = bias != nullptr ? Load(bias + visible.begin + i, lanes) : Zeros();
    const Floats score = hn::IfThenElse(added == Splat(kHidden), added,
                                        hn::MulAdd(Load(scores + i, lanes), Splat(scale), added));
    Store(score, scores + i, lanes);
    return score;
  });
  const float shift = largest > softmax.shift ? largest : softmax.shift;
  const float sum = Fold<Adding>(visible.size(), [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    const Floats weight = math::ExpOfNonPositive(Load(scores + i, lanes) - Splat(shift));
    Store(weight, scores + i, lanes);
    return weight;
  });
  softmax.decay = hn::GetLane(math::ExpOfNonPositive(Splat(softmax.shift - shift)));
  softmax.shift = shift;
  softmax.sum = softmax.sum * softmax.decay + sum;
}

void ScaleThenAdd(float* total, float factor, const float* piece, int64_t width) {
  ForEachVector(width, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    Store(hn::MulAdd(Load(total + i, lanes), Splat(factor),
                     piece != nullptr ? Load(piece + i, lanes) : Zeros()),
          total + i, lanes);
  });
}

Range TrimHidden(const float* bias, int64_t count) {
  const auto is_hidden = [&](int64_t i) FOOTHILL_INLINE {
    return hn::AllTrue(FloatTag(), Load(bias + i) == Splat(kHidden));
  };
  Range range{0, count};
  while (range.size() >= kLanes && is_hidden(range.end - kLanes)) range.end -= kLanes;
  while (range.size() >= kLanes && is_hidden(range.begin)) range.begin += kLanes;
  return range;
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

void RunningSoftmax::Advance(float* products, int64_t count, Range visible, float scale, const float* bias) {
  FOOTHILL_DISPATCH(Advance)(*this, products, count, visible, scale, bias);
}

void RunningSoftmax::Accumulate(float* total, const float* piece, int64_t width) const {
  FOOTHILL_DISPATCH(ScaleThenAdd)(total, decay, piece, width);
}

void RunningSoftmax::Normalize(float* total, int64_t width) const {
  FOOTHILL_DISPATCH(ScaleThenAdd)(total, sum == 0 ? 0 : static_cast<float>(1 / sum), nullptr, width);
}

Range NotHidden(const float* bias, int64_t count) { return FOOTHILL_DISPATCH(TrimHidden)(bias, count); }

}  // namespace foothill
#endif
