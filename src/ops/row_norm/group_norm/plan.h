#pragma once

#include "core/partition.h"
#include "ops/row_norm/engine/moments.h"
#include "plan/planner.h"

namespace foothill {

// A row is one group of one sample: the planes of some neighbouring channels.
struct GroupNormPlan {
  // Such rows stay in the cache between their two passes, and need no workspace.
  static constexpr int64_t kMostCachedRuns = 16;

  Operand x;
  Operand out;
  Strip gamma;
  Strip beta;
  View mean;  // both [N, groups]
  View rstd;
  int64_t rows;
  int64_t groups;
  int64_t plane;
  Partition runs;
  double epsilon;
  Scratch<Moments> run_moments;
};

void GroupNormOnCpu(const GroupNormPlan& plan, const Frame& frame);

}  // namespace foothill
