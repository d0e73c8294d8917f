// The backward pass of the layer, RMS and adaptive norms. With z = (x - mean) * rstd and
// g = dy * weight * (1 + scale):
//
//   dx = (g - avg(g) - z * avg(g * z)) * rstd          (an RMS norm has no mean, and no avg(g))
//
// The four other gradients all follow from two column sums per batch, A = sum(dy) and Z = sum(dy * z):
//
//   dShift = A                      dBias = sum((1 + scale) * A)
//   dScale = weight * Z + bias * A  dWeight = sum((1 + scale) * Z)
#pragma once

#include "core/partition.h"
#include "core/store_mode.h"
#include "ops/row_norm/engine/row_shape.h"

namespace foothill {

// All but the first three may be absent.
struct RowNormBackwardTensors {
  Tensor dy, x, rstd, mean, weight, bias, scale;
  Tensor dx, d_weight, d_bias, d_scale, d_shift;
};

// Also checks the types and shapes on which all these norms agree.
void PlanRowNormBackward(Planner& planner, const RowShape& shape, const RowNormBackwardTensors& tensors);

// A chunk is one part of each partition. It holds either several whole batches or a piece of one.
struct RowNormBackwardPlan {
  // Two sums per column for each chunk of rows: A and Z for a piece, else its share of dBias and dWeight.
  float* ColumnSumsOf(const Frame& frame, int64_t group, int64_t piece) const {
    return frame.Get(column_sums) + (group * pieces.count + piece) * 2 * shape.width;
  }

  StoreMode StoreModeOfDx(const Frame& frame) const {
    const void* to = frame.Get(dx.operand);
    const StoreMode mode =
        dx ? StoreModeFor(shape.numel() * ElementSize(dx.operand.dtype)) : StoreMode::kCached;
    return UnlessInPlace(UnlessInPlace(mode, to, frame.Get(dy.operand)), to, frame.Get(x.operand));
  }

  RowShape shape;
  Rows dy, x, dx;
  Strip rstd, mean, weight, bias, scale;
  Strip d_weight, d_bias, d_scale, d_shift;

  Partition groups;  // of batches
  Partition pieces;  // of one batch's rows
  Partition runs;    // of columns

  Scratch<float> column_sums;  // absent if one chunk has all the rows
  // Only for rows of several runs, which take a pass of their own for the sums of g and g * z.
  Scratch<double> run_sums;
};

void RowNormBackwardOnCpu(const RowNormBackwardPlan& plan, const Frame& frame);

}  // namespace foothill
