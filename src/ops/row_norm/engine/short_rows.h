// Kernels for rows so short that starting one would cost more than its arithmetic. Each lane of a vector
// takes a row of its own.
#pragma once

#include <algorithm>

#include "ops/row_norm/engine/backward.h"
#include "ops/row_norm/engine/forward.h"

namespace foothill {

constexpr int64_t kLongestShortRow = 40;

// A block holds rows of one batch, and only a few of them would not repay it.
constexpr bool HasShortRows(int64_t width, int64_t rows_per_batch) {
  return width <= kLongestShortRow && rows_per_batch >= std::max<int64_t>(8, width);
}

// For rows of one batch: out = (x - mean) * rstd * gain + offset. Also writes the sum, mean and rstd.
void NormalizeShortRows(const RowNormPlan& plan, const Frame& frame, Range rows, const float* gain,
                        const float* offset);

// For rows of one batch: writes dx, and adds to the column sums of dy and dy * z.
void DifferentiateShortRows(const RowNormBackwardPlan& plan, const Frame& frame, Range rows,
                            const float* gain, float* of_dy, float* of_dy_z);

}  // namespace foothill
