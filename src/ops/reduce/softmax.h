#pragma once

#include "ops/reduce/engine/axes.h"
#include "plan/planner.h"

namespace foothill {

// The sum of e^(x - shift).
struct ShiftedSum {
  float shift;
  double sum;
};

struct SoftmaxPlan {
  Operand x;
  Operand out;
  Axes axes;
  Partition runs;
  Scratch<ShiftedSum> run_sums;  // for each run and line, if lines are cut
};

// Whole lines take one pass, and cut ones the other two.
enum class SoftmaxPass { kWhole, kMeasure, kWrite };

}  // namespace foothill
