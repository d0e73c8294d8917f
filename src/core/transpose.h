#pragma once

#include <cstdint>

#include "core/store_mode.h"

namespace foothill {

// The fewest rows and columns that Transpose takes, in bytes.
constexpr int64_t kTransposeSideBytes = 16;

// to[column * to_stride + row] = from[row * from_stride + column], for elements of 2, 4 or 8 bytes.
void Transpose(void* to, int64_t to_stride, const void* from, int64_t from_stride, int64_t rows,
               int64_t columns, int64_t element_size, StoreMode mode = StoreMode::kCached);

}  // namespace foothill
