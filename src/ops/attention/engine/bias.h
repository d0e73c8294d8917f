#pragma once

#include "core/thread_scratch.h"
#include "ops/attention/engine/plan.h"

namespace foothill {

// The shift and the mask of one tile, merged into what is added to its scores.
class Bias {
 public:
  Bias(const AttentionPlan& plan, const Frame& frame, int64_t sequence, Range heads, Range queries,
       ThreadScratch& scratch);

  // Takes up to kMostKeys, and returns the part of them that any row may see.
  Range Read(Range keys);
  // For that part. The tile has a row for each query of each head in turn. Null if there is nothing to add.
  const float* Of(int64_t row) const {
    return values_ != nullptr ? values_ + row % rows_ * kMostKeys + first_seen_ : nullptr;
  }

 private:
  const AttentionPlan& plan_;
  const Frame& frame_;
  const int64_t sequence_;
  const int64_t first_head_;
  const Range queries_;
  const int64_t rows_;  // Heads that have the same bias share it.
  float* const values_;
  int64_t first_seen_ = 0;
};

}  // namespace foothill
