#include "core/transpose.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/transpose.cc"
#include <hwy/foreach_target.h>

#include "core/simd/loops-inl.h"
#include "core/simd/shuffles-inl.h"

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

#if HWY_TARGET != HWY_SCALAR
// A vector's worth of columns, from as many rows as fill 32 bits.
HWY_INLINE Floats WordsOfRows(const uint32_t* from, int64_t /*stride*/) {
  return hn::BitCast(FloatTag(), hn::LoadU(WordTag(), from));
}
HWY_INLINE Floats WordsOfRows(const uint16_t* from, int64_t stride) {
  const hn::Rebind<uint16_t, WordTag> tag;
  const Words second = hn::PromoteTo(WordTag(), hn::LoadU(tag, from + stride));
  return hn::BitCast(FloatTag(), hn::PromoteTo(WordTag(), hn::LoadU(tag, from)) | hn::ShiftLeft<16>(second));
}

// Writes a whole cache line to each of kLanes rows, so that it can be streamed.
template <class T>
HWY_INLINE void TransposeIntoLines(T* to, int64_t to_stride, const T* from, int64_t from_stride,
                                   bool streams) {
  constexpr int kSquares = kCacheLine / sizeof(Floats);
  constexpr int64_t kPerWord = sizeof(float) / sizeof(T);
  Floats squares[kSquares][kLanes];
#pragma GCC unroll 4
  for (auto& square : squares) {
#pragma GCC unroll 16
    for (int i = 0; i < kLanes; ++i, from += kPerWord * from_stride)
      square[i] = WordsOfRows(from, from_stride);
    UnzipRows(square);
  }
  const auto store = [&](auto lanes) FOOTHILL_INLINE {
#pragma GCC unroll 16
    for (int i = 0; i < kLanes; ++i, to += to_stride) {
#pragma GCC unroll 4
      for (int s = 0; s < kSquares; ++s)
        Store(squares[s][i], reinterpret_cast<float*>(to) + s * kLanes, lanes);
    }
  };
  streams ? store(StreamedLanes()) : store(AllLanes());
}

template <class T>
void TransposeByLines(T* to, int64_t to_stride, const T* from, int64_t from_stride, int64_t rows,
                      int64_t columns, StoreMode mode) {
  constexpr int64_t kPerLine = kCacheLine / sizeof(T);
  const bool streams =
      mode == StoreMode::kStreamed && ElementsToNextLine(to) == 0 && (to_stride | rows) % kPerLine == 0;
  for (int64_t next_row = 0; next_row < rows; next_row += kPerLine) {
    const int64_t row = std::min(next_row, rows - kPerLine);
    const T* in = from + row * from_stride;
    int64_t fetched_row = kPerLine, fetched_column = 0;
    for (int64_t next_column = 0; next_column < columns; next_column += kLanes) {
      // The next rows, in the order in which they lie: by squares, memory would be far slower.
      for (int64_t line = 0; line < kLanes; ++line) {
        Prefetch(in, fetched_row * from_stride + fetched_column);
        fetched_column = fetched_column + kPerLine < columns ? fetched_column + kPerLine : 0;
        if (fetched_column == 0) ++fetched_row;
      }
      const int64_t column = std::min(next_column, columns - kLanes);
      TransposeIntoLines(to + column * to_stride + row, to_stride, in + column, from_stride, streams);
    }
  }
}
#endif

}  // namespace

void Transpose(void* to, int64_t to_stride, const void* from, int64_t from_stride, int64_t rows,
               int64_t columns, int64_t element_size, [[maybe_unused]] StoreMode mode) {
#if HWY_TARGET != HWY_SCALAR
  const auto by_lines = [&]<class T>(T /*element*/) {
    TransposeByLines(static_cast<T*>(to), to_stride, static_cast<const T*>(from), from_stride, rows, columns,
                     mode);
  };
  if (element_size <= 4 && rows * element_size >= kCacheLine && columns >= kLanes)
    return element_size == 2 ? by_lines(uint16_t()) : by_lines(uint32_t());
#endif
  const auto transpose = element_size == 2
                             ? TransposeAs<uint16_t>
                             : (element_size == 4 ? TransposeAs<uint32_t> : TransposeAs<uint64_t>);
  transpose(to, to_stride, from, from_stride, rows, columns);
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void foothill::Transpose(void* to, int64_t to_stride, const void* from, int64_t from_stride, int64_t rows,
                         int64_t columns, int64_t element_size, StoreMode mode) {
  FOOTHILL_DISPATCH(Transpose)(to, to_stride, from, from_stride, rows, columns, element_size, mode);
}
#endif
