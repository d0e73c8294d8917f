// The bytes that a call reads or writes through one operand.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "ascendc/detail/handles.h"

namespace foothill::ascendc {

// Rows of `bytes`, each a pitch after the last.
struct Touch {
  Touch InRows(int64_t count, int64_t row_bytes, int64_t row_pitch) const {
    return {name, view, data, row_bytes, count, row_pitch};
  }
  bool is_empty() const { return bytes == 0 || rows == 0; }
  // From `data` to the end of the last row, taken as whole.
  int64_t extent() const {
    const int64_t last_block = std::max<int>(std::bit_width<uint8_t>(blocks | last_blocks) - 1, 0);
    return (rows - 1) * pitch + last_block * block_pitch + bytes;
  }

  // Calls visit(data, bytes) for each run of adjacent bytes.
  template <class Visit>
  void ForEachRun(const Visit& visit) const {
    if (blocks == 0 && (rows == 1 || pitch == bytes)) return visit(data, rows * bytes);
    for (int64_t row = 0; row < rows; ++row) {
      uint8_t* start = data + row * pitch;
      if (blocks == 0) {
        visit(start, bytes);
        continue;
      }
      unsigned left = row + 1 == rows ? last_blocks : blocks;
      if (block_pitch == kBlockBytes && (left & (left + 1)) == 0) {
        visit(start, std::countr_one(left) * kBlockBytes);
        continue;
      }
      for (; left != 0; left &= left - 1) visit(start + std::countr_zero(left) * block_pitch, kBlockBytes);
    }
  }

  const char* name = nullptr;
  const LocalView* view = nullptr;  // Null in GM.
  uint8_t* data = nullptr;
  int64_t bytes = 0;
  int64_t rows = 1;
  int64_t pitch = 0;
  // For a vector call with a mask or strides, a row is a repeat, and is these of its eight blocks.
  uint8_t blocks = 0;
  uint8_t last_blocks = 0;
  int32_t block_pitch = 0;
};

}  // namespace foothill::ascendc
