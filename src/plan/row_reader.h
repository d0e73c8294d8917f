// Dense rows from Planner::AsRowsToRead. A transposed tensor is turned a band at a time, in the cache, which
// spares it a trip through the workspace.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/thread_scratch.h"
#include "plan/planner.h"

namespace foothill {

class RowReader {
 public:
  static constexpr int64_t kLongestTransposedRow = 4096;

  // Whole cache lines of each column, and as many as fit: memory is slow to give short pieces.
  static int64_t RowsPerBand(aclDataType dtype, int64_t width) {
    const int64_t per_line = 64 / ElementSize(dtype);
    return per_line * std::min<int64_t>(kBandBytes / RowBytes(dtype, width) / per_line, 8);
  }

  // No row from `end` on is asked for.
  RowReader(const Rows& rows, const Frame& frame, ThreadScratch& scratch, int64_t width, int64_t end)
      : data_{frame.Get(rows.operand), rows.operand.dtype, rows.column_stride, rows.stride},
        width_(width),
        limit_(end),
        band_(data_) {
    if (rows.column_stride == 1) {
      end_ = end;
      return;
    }
    const int64_t row_bytes = RowBytes(data_.dtype, width);
    capacity_ = RowsPerBand(data_.dtype, width);
    band_ = {scratch.Take<char>(capacity_ * row_bytes), data_.dtype, 1, row_bytes / ElementSize(data_.dtype)};
  }

  // From one dense row to the next, in elements.
  int64_t stride() const { return band_.row_stride; }

  // Rows only move forwards.
  template <class T>
  const T* At(int64_t row) {
    if (row >= end_) {
      begin_ = row;
      end_ = std::min(row + capacity_, limit_);
      Convert(band_, data_.From(row, 0), end_ - begin_, width_);
    }
    return static_cast<const T*>(band_.data) + (row - begin_) * band_.row_stride;
  }

 private:
  // An odd number of cache lines keeps the rows out of each other's cache sets.
  static int64_t RowBytes(aclDataType dtype, int64_t width) {
    return RoundUp(width * ElementSize(dtype), 128) + 64;
  }

  static constexpr int64_t kBandBytes = 800 << 10;  // Two of them fit a thread's scratch.

  Matrix data_;
  int64_t width_;
  int64_t limit_;
  Matrix band_;
  int64_t capacity_ = 0;
  int64_t begin_ = 0;
  int64_t end_ = 0;
};

}  // namespace foothill
