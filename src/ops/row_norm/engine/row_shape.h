#pragma once

#include <cstdint>

#include "plan/planner.h"

namespace foothill {

// x as [batches, rows_per_batch, width]. Each row is normalised, and the rows of a batch share a scale and a
// shift.
struct RowShape {
  // Rows cover the last `normalized` dimensions, which x must have, and all form one batch.
  static RowShape Trailing(const Tensor& x, const Dims& normalized, const char* source);
  // x is [B..., S, H], and each of `per_batch` must be [B..., H] or [B..., 1, H].
  static RowShape Adaptive(const Tensor& x, Tensors per_batch);

  Dims RowDimsOf(const Tensor& x) const { return {x.shape().end() - row_rank, x.shape().end()}; }
  int64_t rows() const { return batches * rows_per_batch; }
  int64_t numel() const { return rows() * width; }

  int64_t batches;
  int64_t rows_per_batch;
  int64_t width;
  int row_rank;
};

}  // namespace foothill
