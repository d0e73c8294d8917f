#include "ops/attention/engine/bias.h"

#include <algorithm>

#include "ops/attention/engine/running_softmax.h"

namespace foothill {
namespace {

Range Spanning(Range a, Range b) {
  if (a.size() <= 0 || b.size() <= 0) return a.size() > 0 ? a : b;
  return {std::min(a.begin, b.begin), std::max(a.end, b.end)};
}

void Scale(float* bias, float scale, int64_t queries, int64_t keys) {
  for (int64_t query = 0; query < queries; ++query, bias += kMostKeys) {
    for (int64_t i = 0; i < keys; ++i) bias[i] = bias[i] == kHidden ? kHidden : bias[i] * scale;
  }
}

void Hide(float* bias, const Matrix& mask, int64_t queries, int64_t keys) {
  for (int64_t query = 0; query < queries; ++query, bias += kMostKeys) {
    const auto* hidden = static_cast<const uint8_t*>(mask.data) + query * mask.row_stride;
    for (int64_t i = 0; i < keys; ++i) bias[i] = hidden[i * mask.column_stride] != 0 ? kHidden : bias[i];
  }
}

}  // namespace

Bias::Bias(const AttentionPlan& plan, const Frame& frame, int64_t sequence, Range heads, Range queries,
           ThreadScratch& scratch)
    : plan_(plan),
      frame_(frame),
      sequence_(sequence),
      first_head_(heads.begin),
      queries_(queries),
      rows_(queries.size() * (plan.shift.head_stride == 0 && plan.mask.head_stride == 0 ? 1 : heads.size())),
      values_(plan.shift || plan.mask ? scratch.Take<float>(rows_ * kMostKeys) : nullptr) {}

Range Bias::Read(Range keys) {
  if (values_ == nullptr) return keys;
  for (int64_t row = 0, head = first_head_; row < rows_; row += queries_.size(), ++head) {
    float* bias = values_ + row * kMostKeys;
    const auto part_of = [&](const Heads& tensor) {
      return tensor.At(frame_, sequence_, head, queries_.begin).From(0, keys.begin);
    };
    if (plan_.shift) {
      Convert({bias, ACL_FLOAT, 1, kMostKeys}, part_of(plan_.shift), queries_.size(), keys.size());
      if (plan_.shift_scale != 1) Scale(bias, plan_.shift_scale, queries_.size(), keys.size());
    } else {
      std::fill_n(bias, queries_.size() * kMostKeys, 0.0F);
    }
    if (plan_.mask) Hide(bias, part_of(plan_.mask), queries_.size(), keys.size());
  }
  Range seen{0, 0};
  for (int64_t row = 0; row < rows_; ++row)
    seen = Spanning(seen, NotHidden(values_ + row * kMostKeys, keys.size()));
  first_seen_ = seen.begin;
  return seen.Shifted(keys.begin);
}

}  // namespace foothill
