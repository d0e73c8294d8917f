#pragma once

#include "core/philox.h"
#include "plan/planner.h"

namespace foothill {

// Turns a random word, read as a signed integer k, into clamp(middle + k * step, lowest, highest). Working
// from the middle keeps every intermediate finite for any finite bounds.
struct UniformRange {
  static UniformRange Between(double first, double second);

  float middle;
  float step;
  float lowest;
  float highest;
};

// Evaluation has no noise. Only the CUDA kernel sees that: on the CPU it is planned as a LeakyRelu.
struct RReluPlan {
  Rows self;
  int64_t width;  // of those rows; all the elements, unless self is transposed
  Operand noise;
  Operand out;
  int64_t count;
  UniformRange slopes;
  PhiloxStream random;
  uint64_t position;  // of the first element's word
};

void RReluOnCpu(const RReluPlan& plan, const Frame& frame);

}  // namespace foothill
