#include "core/convert.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <limits>

#include "core/convert_floats.h"
#include "core/dtype.h"
#include "core/thread_scratch.h"

namespace foothill {
namespace {

template <class T>
constexpr bool kIsShortFloat = std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>;

template <class To, class From>
To ConvertOne(From value) {
  if constexpr (kIsShortFloat<From>) {
    return ConvertOne<To>(static_cast<float>(value));
  } else if constexpr (std::is_same_v<From, Bool>) {
    return ConvertOne<To>(value.byte != 0 ? 1 : 0);
  } else if constexpr (std::is_same_v<To, Bool>) {
    return {value != 0};
  } else if constexpr (kIsShortFloat<To>) {
    return To::From(RoundToOddFloat(
        static_cast<std::conditional_t<sizeof(From) == 8 && std::is_integral_v<From>, long double, double>>(
            value)));
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    using Limits = std::numeric_limits<To>;
    if (value >= static_cast<From>(Limits::max())) return Limits::max();
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
    return std::isnan(value) ? 0 : static_cast<To>(value);
  } else {
    return static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): int8_t is a number here.
  }
}

void ConvertDense(void* to, aclDataType to_dtype, const void* from, aclDataType from_dtype, int64_t count,
                  StoreMode mode) {
  if (to_dtype == from_dtype) {
    const int64_t bytes = count * ElementSize(to_dtype);
    if (to == from) return;
    if (mode == StoreMode::kStreamed && bytes >= 1024) return CopyStreamed(to, from, bytes);
    std::memcpy(to, from, bytes);
    return;
  }
  if (FloatTypes::Has(to_dtype) && FloatTypes::Has(from_dtype)) {
    return ConvertFloats(to, to_dtype, from, from_dtype, count, mode);
  }
  Visit(RealTypes{}, to_dtype, [&]<class To>() {
    Visit(RealTypes{}, from_dtype, [&]<class From>() {
      std::transform(static_cast<const From*>(from), static_cast<const From*>(from) + count,
                     static_cast<To*>(to), [](From value) { return ConvertOne<To>(value); });
    });
  });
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

void Move(const Matrix& to, const Matrix& from, int64_t rows, int64_t columns) {
  switch (ElementSize(to.dtype)) {
    case 1:
      return MoveElements<1>(to, from, rows, columns);
    case 2:
      return MoveElements<2>(to, from, rows, columns);
    case 4:
      return MoveElements<4>(to, from, rows, columns);
    case 8:
      return MoveElements<8>(to, from, rows, columns);
    default:
      return MoveElements<16>(to, from, rows, columns);
  }
}

Matrix Advanced(Matrix matrix, int64_t elements) {
  matrix.data = static_cast<char*>(matrix.data) + elements * ElementSize(matrix.dtype);
  return matrix;
}

void ConvertThroughTiles(const Matrix& to, const Matrix& from, int64_t rows, int64_t columns,
                         StoreMode mode) {
  ThreadScratch scratch;
  const auto tile_of = [&](aclDataType dtype) {
    return Matrix{scratch.Take<char>(rows * columns * ElementSize(dtype)), dtype, 1, columns};
  };
  if (!IsDense(from, rows, columns)) {
    const Matrix tile = tile_of(from.dtype);
    Move(tile, from, rows, columns);
    Convert(to, tile, rows, columns, mode);
  } else {
    const Matrix tile = tile_of(to.dtype);
    ConvertDense(tile.data, to.dtype, from.data, from.dtype, rows * columns, StoreMode::kCached);
    Move(to, tile, rows, columns);
  }
}

}  // namespace

void Convert(const Matrix& to, const Matrix& from, int64_t rows, int64_t columns, StoreMode mode) {
  const bool to_dense = IsDense(to, rows, columns);
  const bool from_dense = IsDense(from, rows, columns);
  if (to_dense && from_dense)
    return ConvertDense(to.data, to.dtype, from.data, from.dtype, rows * columns, mode);

  if (to.column_stride == 1 && from.column_stride == 1 && columns >= 32) {
    for (int64_t row = 0; row < rows; ++row) {
      ConvertDense(Advanced(to, row * to.row_stride).data, to.dtype,
                   Advanced(from, row * from.row_stride).data, from.dtype, columns, mode);
    }
  } else if (to.dtype == from.dtype && (to_dense || from_dense || rows == 1)) {
    Move(to, from, rows, columns);
  } else if (rows > 1) {
    // Between two strided sides too: a tile lets each be walked along its own short stride.
    ConvertThroughTiles(to, from, rows, columns, mode);
  } else {
    for (int64_t begin = 0; begin < columns; begin += kTileElements) {
      ConvertThroughTiles(Advanced(to, begin * to.column_stride), Advanced(from, begin * from.column_stride),
                          1, std::min(kTileElements, columns - begin), mode);
    }
  }
}

}  // namespace foothill
