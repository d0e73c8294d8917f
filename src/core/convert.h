// Moves elements between any strides and any real types.
#pragma once

#include <cstdint>

#include "acl/acl_base.h"
#include "core/store_mode.h"

namespace foothill {

// Rows of elements. Strides count elements.
struct Matrix {
  // The part that starts at an element.
  Matrix From(int64_t row, int64_t column) const;
  Matrix Transposed() const { return {data, dtype, row_stride, column_stride}; }

  void* data;
  aclDataType dtype;
  int64_t column_stride = 1;
  int64_t row_stride = 0;
};

inline bool IsDense(const Matrix& matrix, int64_t rows, int64_t columns) {
  return (matrix.column_stride == 1 || columns == 1) && (rows == 1 || matrix.row_stride == columns);
}

// A few tiles of this many elements fit the first-level cache.
constexpr int64_t kTileElements = 4096;

// The types are equal, or both in RealTypes. Floats round once, to nearest even. Floats become integers by
// truncating and saturating, with NaN giving 0; integers wrap; anything non-zero becomes true. With one row,
// `from`'s row stride is a hint of where the next call will read.
void Convert(const Matrix& to, const Matrix& from, int64_t rows, int64_t columns,
             StoreMode mode = StoreMode::kCached);

// Starts to fetch dense rows, which need not exist.
void PrefetchRows(const Matrix& matrix, int64_t rows, int64_t columns);

}  // namespace foothill
