#include "core/transpose.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/transpose.cc"
#include <hwy/foreach_target.h>

#include "core/simd/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

template <class Tag, class T>
HWY_INLINE void TransposeSquare(Tag tag, T* to, int64_t to_stride, const T* from, int64_t from_stride) {
  constexpr int kSide = hn::MaxLanes(Tag());
  hn::Vec<Tag> rows[2][kSide];
#pragma GCC unroll 8
  for (int i = 0; i < kSide; ++i) rows[0][i] = hn::LoadU(tag, from + i * from_stride);
  int current = 0;
#if HWY_TARGET != HWY_SCALAR
  // Each round is a perfect shuffle of all the elements, and log2(side) of them make a transposition.
#pragma GCC unroll 3
  for (int done = 1; done < kSide; done *= 2, current ^= 1) {
#pragma GCC unroll 4
    for (int i = 0; i < kSide / 2; ++i) {
      rows[current ^ 1][2 * i] = hn::InterleaveLower(tag, rows[current][i], rows[current][i + kSide / 2]);
      rows[current ^ 1][2 * i + 1] = hn::InterleaveUpper(tag, rows[current][i], rows[current][i + kSide / 2]);
    }
  }
#endif
#pragma GCC unroll 8
  for (int i = 0; i < kSide; ++i) hn::StoreU(rows[current][i], tag, to + i * to_stride);
}

template <class T>
void TransposeAs(void* to, int64_t to_stride, const void* from, int64_t from_stride, int64_t rows,
                 int64_t columns) {
  const hn::CappedTag<T, kTransposeSideBytes / sizeof(T)> tag;
  constexpr int64_t kSide = hn::MaxLanes(tag);
  constexpr int64_t kRowsAhead = 8;
  // The last squares overlap their neighbours.
  for (int64_t next_row = 0; next_row < rows; next_row += kSide) {
    const int64_t row = std::min(next_row, rows - kSide);
    const T* in = static_cast<const T*>(from) + row * from_stride;
    for (int64_t ahead = kRowsAhead; ahead < kRowsAhead + kSide; ++ahead) {
      for (int64_t i = 0; i < columns; i += kCacheLine / sizeof(T)) Prefetch(in, ahead * from_stride + i);
    }
    for (int64_t next_column = 0; next_column < columns; next_column += kSide) {
      const int64_t column = std::min(next_column, columns - kSide);
      TransposeSquare(tag, static_cast<T*>(to) + column * to_stride + row, to_stride, in + column,
                      from_stride);
    }
  }
}

}  // namespace

void Transpose(void* to, int64_t to_stride, const void* from, int64_t from_stride, int64_t rows,
               int64_t columns, int64_t element_size) {
  const auto transpose = element_size == 2
                             ? TransposeAs<uint16_t>
                             : (element_size == 4 ? TransposeAs<uint32_t> : TransposeAs<uint64_t>);
  transpose(to, to_stride, from, from_stride, rows, columns);
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void foothill::Transpose(void* to, int64_t to_stride, const void* from, int64_t from_stride, int64_t rows,
                         int64_t columns, int64_t element_size) {
  FOOTHILL_DISPATCH(Transpose)(to, to_stride, from, from_stride, rows, columns, element_size);
}
#endif
