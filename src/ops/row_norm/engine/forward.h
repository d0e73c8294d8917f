// The forward pass of the layer, RMS and adaptive norms:
//
//   out = ((x - mean) * rstd * weight + bias) * (1 + scale) + shift
#pragma once

#include "ops/row_norm/engine/moments.h"
#include "ops/row_norm/engine/row_shape.h"
#include "plan/row_grid.h"

namespace foothill {

// All but x and out may be absent. With an addend, `sum` receives x + addend, and is what gets normalised.
struct RowNormTensors {
  Tensor x, addend, weight, bias, scale, shift;
  Tensor out, sum, mean, rstd;
};

// Also checks the types and shapes on which all these norms agree.
void PlanRowNorm(Planner& planner, const RowShape& shape, const RowNormTensors& tensors, Centering centering,
                 double epsilon);

struct RowNormPlan {
  RowGrid grid;
  int64_t rows_per_batch;
  Centering centering;
  double epsilon;
  Rows x, addend, sum, out;
  Strip weight, bias, scale, shift, mean, rstd;
  Scratch<Moments> run_moments;  // [rows][runs], if the grid splits rows
};

void RowNormOnCpu(const RowNormPlan& plan, const Frame& frame);

}  // namespace foothill
