#include "core/convert.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <limits>

#include "core/convert_floats.h"
#include "core/dtype.h"
#include "core/thread_scratch.h"
#include "core/transpose.h"

namespace foothill {
namespace {

// The 16-bit floats go by way of float, which has vector conversions to them.
using ShortFloats = Types<Half, BFloat16>;
using PlainTypes =
    Types<float, double, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, Bool>;

template <class To, class From>
To ConvertOne(From value) {
  if constexpr (std::is_same_v<From, Bool>) {
    return ConvertOne<To>(value.byte != 0 ? 1 : 0);
  } else if constexpr (std::is_same_v<To, Bool>) {
    return {value != 0};
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    // Selects and not branches, so that the loop vectorises.
    using Limits = std::numeric_limits<To>;
    const bool too_high = value >= static_cast<From>(Limits::max());
    const bool too_low = value <= static_cast<From>(Limits::min());
    const auto truncated = static_cast<To>(too_high || too_low || std::isnan(value) ? 0 : value);
    return too_high ? Limits::max() : (too_low ? Limits::min() : truncated);
  } else {
    return static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): int8_t is a number here.
  }
}

template <class From>
float PrepareForShortFloat(From value) {
  if constexpr (sizeof(From) <= 2) {
    return ConvertOne<float>(value);
  } else {
    constexpr bool kNeedsMoreThanDouble = sizeof(From) == 8 && std::is_integral_v<From>;
    return RoundToOddFloat(static_cast<std::conditional_t<kNeedsMoreThanDouble, long double, double>>(value));
  }
}

template <class To, class From, class Function>
void Transform(void* to, const void* from, int64_t count, const Function& function) {
  std::transform(static_cast<const From*>(from), static_cast<const From*>(from) + count, static_cast<To*>(to),
                 function);
}

// `to_next` is how many bytes on the next run starts, or 0 if that is not known.
void ConvertDense(void* to, aclDataType to_dtype, const void* from, aclDataType from_dtype, int64_t count,
                  StoreMode mode, int64_t to_next = 0);

// A short run that shares its end lines with its neighbours is cheaper through the cache.
bool IsWorthStreaming(StoreMode mode, const void* to, int64_t bytes) {
  const bool whole_lines = bytes > 0 && (reinterpret_cast<uintptr_t>(to) | bytes) % 64 == 0;
  return mode == StoreMode::kStreamed && (whole_lines || bytes >= 1024);
}

void ConvertByWayOfFloat(char* to, aclDataType to_dtype, const char* from, aclDataType from_dtype,
                         int64_t count, StoreMode mode) {
  ThreadScratch scratch;
  auto* tile = scratch.Take<float>(kTileElements);
  for (int64_t begin = 0; begin < count; begin += kTileElements) {
    const int64_t size = std::min(kTileElements, count - begin);
    const char* source = from + begin * ElementSize(from_dtype);
    if (ShortFloats::Has(from_dtype)) {
      ConvertFloats(tile, ACL_FLOAT, source, from_dtype, size, StoreMode::kCached);
    } else {
      Visit(PlainTypes{}, from_dtype, [&]<class From>() {
        Transform<float, From>(tile, source, size, [](From value) { return PrepareForShortFloat(value); });
      });
    }
    ConvertDense(to + begin * ElementSize(to_dtype), to_dtype, tile, ACL_FLOAT, size, mode);
  }
}

void ConvertDense(void* to, aclDataType to_dtype, const void* from, aclDataType from_dtype, int64_t count,
                  StoreMode mode, int64_t to_next) {
  mode = UnlessInPlace(mode, to, from);
  if (to_dtype == from_dtype) {
    const int64_t bytes = count * ElementSize(to_dtype);
    if (IsWorthStreaming(mode, to, bytes)) {
      CopyStreamed(to, from, bytes, to_next != 0 ? to_next : bytes);
    } else if (to != from) {
      std::memcpy(to, from, bytes);
    }
  } else if (FloatTypes::Has(to_dtype) && FloatTypes::Has(from_dtype)) {
    ConvertFloats(to, to_dtype, from, from_dtype, count, mode);
  } else if (to_dtype == ACL_FLOAT && from_dtype == ACL_DOUBLE) {
    NarrowDoubles(static_cast<float*>(to), static_cast<const double*>(from), count, mode);
  } else if (to_dtype == ACL_BOOL && FloatTypes::Has(from_dtype)) {
    FindNonZeros(to, from, from_dtype, count);
  } else if (ShortFloats::Has(to_dtype) || ShortFloats::Has(from_dtype)) {
    ConvertByWayOfFloat(static_cast<char*>(to), to_dtype, static_cast<const char*>(from), from_dtype, count,
                        mode);
  } else {
    Visit(PlainTypes{}, to_dtype, [&]<class To>() {
      Visit(PlainTypes{}, from_dtype, [&]<class From>() {
        Transform<To, From>(to, from, count, [](From value) { return ConvertOne<To>(value); });
      });
    });
  }
}

template <int64_t kBytes>
void MoveElements(Matrix to, Matrix from, int64_t rows, int64_t columns) {
  // The inner loop follows the shorter strides, unless that would make it very short.
  const auto longest = [](int64_t a, int64_t b) { return std::max(std::abs(a), std::abs(b)); };
  const bool rows_are_closer =
      longest(to.row_stride, from.row_stride) < longest(to.column_stride, from.column_stride);
  if (rows > 1 && (rows_are_closer ? rows >= 8 || rows > columns : columns < 8 && columns < rows)) {
    std::swap(rows, columns);
    std::swap(to.row_stride, to.column_stride);
    std::swap(from.row_stride, from.column_stride);
  }
  constexpr int64_t kRowsAhead = 4;
  const bool prefetches = from.column_stride == 1 && std::abs(from.row_stride) > columns;
  for (int64_t row = 0; row < rows; ++row) {
    char* out = static_cast<char*>(to.data) + row * to.row_stride * kBytes;
    const char* in = static_cast<const char*>(from.data) + row * from.row_stride * kBytes;
    if (prefetches && row + kRowsAhead < rows) {
      for (int64_t byte = 0; byte < columns * kBytes; byte += 64) {
        __builtin_prefetch(in + kRowsAhead * from.row_stride * kBytes + byte);
      }
    }
    if (from.column_stride == 0 && to.column_stride == 1) {
      std::array<char, kBytes> value;
      std::memcpy(value.data(), in, kBytes);
      for (int64_t i = 0; i < columns; ++i) std::memcpy(out + i * kBytes, value.data(), kBytes);
      continue;
    }
#pragma GCC unroll 4
    for (int64_t i = 0; i < columns; ++i) {
      std::memmove(out + i * to.column_stride * kBytes, in + i * from.column_stride * kBytes, kBytes);
    }
  }
}

bool IsTransposition(const Matrix& to, const Matrix& from, int64_t rows, int64_t columns) {
  const int64_t size = ElementSize(to.dtype);
  return size >= 2 && size <= 8 && std::min(rows, columns) * size >= kTransposeSideBytes &&
         ((to.column_stride == 1 && from.row_stride == 1) || (to.row_stride == 1 && from.column_stride == 1));
}

void Move(const Matrix& to, const Matrix& from, int64_t rows, int64_t columns, StoreMode mode) {
  if (IsTransposition(to, from, rows, columns)) {
    const int64_t size = ElementSize(to.dtype);
    if (to.column_stride == 1 && from.row_stride == 1)
      return Transpose(to.data, to.row_stride, from.data, from.column_stride, columns, rows, size, mode);
    return Transpose(to.data, to.column_stride, from.data, from.row_stride, rows, columns, size, mode);
  }
  VisitSize(to.dtype, [&]<class Element>() { MoveElements<sizeof(Element)>(to, from, rows, columns); });
}

void ConvertThroughTiles(const Matrix& to, const Matrix& from, int64_t rows, int64_t columns,
                         StoreMode mode) {
  ThreadScratch scratch;
  const auto tile_of = [&](aclDataType dtype) {
    return Matrix{scratch.Take<char>(rows * columns * ElementSize(dtype)), dtype, 1, columns};
  };
  if (!IsDense(from, rows, columns)) {
    const Matrix tile = tile_of(from.dtype);
    Move(tile, from, rows, columns, StoreMode::kCached);
    Convert(to, tile, rows, columns, mode);
  } else {
    const Matrix tile = tile_of(to.dtype);
    ConvertDense(tile.data, to.dtype, from.data, from.dtype, rows * columns, StoreMode::kCached);
    Move(to, tile, rows, columns, mode);
  }
}

void ConvertTileByTile(const Matrix& to, const Matrix& from, int64_t rows, int64_t columns, StoreMode mode) {
  constexpr int64_t kSquareSide = 64;
  const int64_t width = std::min(columns, kTileElements / std::min(rows, kSquareSide));
  const int64_t height = kTileElements / width;
  for (int64_t row = 0; row < rows; row += height) {
    for (int64_t column = 0; column < columns; column += width) {
      Convert(to.From(row, column), from.From(row, column), std::min(height, rows - row),
              std::min(width, columns - column), mode);
    }
  }
}

}  // namespace

Matrix Matrix::From(int64_t row, int64_t column) const {
  const int64_t offset = row * row_stride + column * column_stride;
  return {static_cast<char*>(data) + offset * ElementSize(dtype), dtype, column_stride, row_stride};
}

void PrefetchRows(const Matrix& matrix, int64_t rows, int64_t columns) {
  const int64_t size = ElementSize(matrix.dtype);
  for (int64_t row = 0; row < rows; ++row) {
    const uintptr_t start = reinterpret_cast<uintptr_t>(matrix.data) + row * matrix.row_stride * size;
    for (int64_t byte = 0; byte < columns * size; byte += 64)
      __builtin_prefetch(reinterpret_cast<void*>(start + byte));
  }
}

void Convert(const Matrix& to, const Matrix& from, int64_t rows, int64_t columns, StoreMode mode) {
  if (columns == 1 && rows > 1) return Convert(to.Transposed(), from.Transposed(), 1, rows, mode);
  const int64_t from_step = from.row_stride * ElementSize(from.dtype);
  const bool to_dense = IsDense(to, rows, columns);
  const bool from_dense = IsDense(from, rows, columns);
  if (to_dense && from_dense)
    return ConvertDense(to.data, to.dtype, from.data, from.dtype, rows * columns, mode,
                        rows == 1 ? from_step : 0);

  if (to.column_stride == 1 && from.column_stride == 1 && columns >= 32) {
    const int64_t to_step = to.row_stride * ElementSize(to.dtype);
    const int64_t bytes = columns * ElementSize(from.dtype);
    const bool whole_lines = (reinterpret_cast<uintptr_t>(to.data) | to_step | bytes) % 64 == 0 &&
                             reinterpret_cast<uintptr_t>(from.data) % sizeof(float) == 0;
    if (mode == StoreMode::kStreamed && to.dtype == from.dtype && from_dense && whole_lines)
      return StreamIntoRows(to.data, to_step, from.data, rows, bytes);
    // Hardware cannot foresee short rows that lie far apart.
    const int64_t rows_ahead = bytes < 1024 && std::abs(from_step) > 2 * bytes ? 2048 / bytes : rows;
    for (int64_t row = 0; row < rows; ++row) {
      const char* source = static_cast<char*>(from.data) + row * from_step;
      for (int64_t byte = 0; row + rows_ahead < rows && byte < bytes; byte += 64)
        __builtin_prefetch(source + rows_ahead * from_step + byte);
      ConvertDense(static_cast<char*>(to.data) + row * to_step, to.dtype, source, from.dtype, columns, mode,
                   from_step);
    }
  } else if (to.dtype == from.dtype && to.column_stride == 1 && from.column_stride == 0 && rows == 1 &&
             IsWorthStreaming(mode, to.data, columns * ElementSize(to.dtype))) {
    FillLongRun(to.data, from.data, ElementSize(to.dtype), columns * ElementSize(to.dtype));
  } else if (rows * columns > kTileElements && (rows > 1 || to.dtype != from.dtype)) {
    ConvertTileByTile(to, from, rows, columns, mode);
  } else if (to.dtype == from.dtype &&
             (to_dense || from_dense || rows == 1 || IsTransposition(to, from, rows, columns))) {
    Move(to, from, rows, columns, mode);
  } else {
    // Between two strided sides too: a tile lets each be walked along its own short stride.
    ConvertThroughTiles(to, from, rows, columns, mode);
  }
}

}  // namespace foothill
