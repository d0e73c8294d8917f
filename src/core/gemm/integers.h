// Products of INT8 or INT4 matrices. Their sums are exact, and are then scaled in float32 and rounded once.
#pragma once

#include "core/gemm/gemm.h"

namespace foothill {

struct IntegerMatrix {
  Matrix values;
  int first_bit = 0;  // of element (0, 0)
};

// out = (left @ right + an INT32 bias) * scales * row_scales + offsets + a float bias
// Each of those is a row or a column that repeats to out's shape, and may have null data. A 64-bit scale has
// a float in its lower half, and in bits 37 to 45 an offset, which `offsets` replaces. An INT32 out is not
// scaled.
struct IntegerProduct {
  ProductShape shape;
  IntegerMatrix left, right;
  Matrix out;
  Matrix bias, scales, offsets, row_scales;
};

// Sums of more products might leave 32 bits.
constexpr int64_t kDeepestIntegerProduct = (1 << 17) - 1;

// Computes a part of the result, of any size, on the calling thread.
void MultiplyTile(const IntegerProduct& product, Range rows, Range columns);

// The rows of the sums have room for the columns rounded up to this.
constexpr int64_t kIntegerColumnStep = 32;
void SumIntegers(const IntegerProduct& product, Range rows, Range columns, int32_t* sums, int64_t stride);

}  // namespace foothill
