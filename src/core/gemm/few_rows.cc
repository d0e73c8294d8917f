// Products of a few rows, which are bound by reading the right operand, and so read it once, in its own
// order.
#include <algorithm>

#include "core/dtype.h"
#include "core/gemm/block.h"
#include "core/thread_scratch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/gemm/few_rows.cc"
#include <hwy/foreach_target.h>

#include "core/gemm/dots-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// Three rows of four sums, and their operands, fill AVX2's registers.
constexpr int kRowsAtOnce = 3;

using ReadableTypes = Types<float, Half, BFloat16, int8_t>;

struct Rows {
  float* operator[](int64_t row) const { return first + row * stride; }
  Rows From(int64_t row, int64_t column) const { return {(*this)[row] + column, stride}; }

  float* first;
  int64_t stride;
};

template <class Body>
HWY_INLINE void ForEachRowGroup(int64_t rows, const Body& body) {
  for (int64_t row = 0; row < rows; row += kRowsAtOnce) {
    if (rows - row == 1) return body.template operator()<1>(row);
    if (rows - row == 2) return body.template operator()<2>(row);
    body.template operator()<kRowsAtOnce>(row);
  }
}

// Fetches later columns while four are in use. Where they follow one another, it goes through them in order.
struct ColumnFetcher {
  ColumnFetcher(int64_t stride_bytes, int64_t length_bytes)
      : distance(stride_bytes == length_bytes
                     ? kDotColumns * length_bytes + kBytesAhead
                     : RoundUp(DivideRoundingUp(kBytesAhead, length_bytes), kDotColumns) * stride_bytes),
        pace(stride_bytes == length_bytes ? kDotColumns : 1),
        spacing(stride_bytes == length_bytes ? kCacheLine : stride_bytes) {}

  // Once for each cache line of the first column.
  HWY_INLINE void Fetch(const void* first_column, int64_t byte) const {
    Unrolled<kDotColumns>([&](int c) FOOTHILL_INLINE {
      Prefetch(static_cast<const char*>(first_column), distance + byte * pace + c * spacing);
    });
  }

  int64_t distance;
  int64_t pace;
  int64_t spacing;
};

template <int kRows, class T>
HWY_INLINE void DotFourColumns(Rows x, const T* first, int64_t stride, int64_t count, Range depth,
                               const ColumnFetcher& fetcher, Rows sums, bool adds) {
  const auto columns = FourColumns(first, stride, count);
  Floats partial[kRows][kDotColumns];
  Unrolled<kRows * kDotColumns>([&](int i)
                                    FOOTHILL_INLINE { partial[i / kDotColumns][i % kDotColumns] = Zeros(); });
  const auto step = [&](int64_t k, auto lanes) FOOTHILL_INLINE {
    Floats factors[kRows];
    Unrolled<kRows>([&](int r) FOOTHILL_INLINE { factors[r] = Load(x[r] + k, lanes); });
    Unrolled<kDotColumns>([&](int c) FOOTHILL_INLINE {
      const Floats weights = Load(columns[c] + k, lanes);
      Unrolled<kRows>(
          [&](int r) FOOTHILL_INLINE { partial[r][c] = hn::MulAdd(factors[r], weights, partial[r][c]); });
    });
  };
  constexpr int64_t kPerLine = kCacheLine / sizeof(T);
  int64_t k = depth.begin;
  while (k + kPerLine <= depth.end) {
    fetcher.Fetch(first, k * sizeof(T));
#pragma GCC unroll 4
    for (int64_t i = 0; i < kPerLine; i += kLanes) step(k + i, AllLanes());
    k += kPerLine;
  }
  ForEachVector(depth.end - k, [&](int64_t i, auto lanes) FOOTHILL_INLINE { step(k + i, lanes); });
  Unrolled<kRows>([&](int r) FOOTHILL_INLINE { StoreLaneSums(partial[r], sums[r], count, adds); });
}

// For a right operand whose columns are dense. The sums are set, or added to.
template <class T>
void Dots(Rows x, const T* right, int64_t stride, ProductShape shape, Rows sums, bool adds) {
  const ColumnFetcher fetcher(stride * int64_t{sizeof(T)}, shape.depth * int64_t{sizeof(T)});
  for (int64_t column = 0; column < shape.columns; column += kDotColumns) {
    for (int64_t k = 0; k < shape.depth; k += kLongestChain * kLanes) {
      const Range depth{k, std::min(k + kLongestChain * kLanes, shape.depth)};
      ForEachRowGroup(shape.rows, [&]<int kRows>(int64_t row) FOOTHILL_INLINE {
        DotFourColumns<kRows>(x.From(row, 0), right + column * stride, stride, shape.columns - column, depth,
                              fetcher, sums.From(row, column), adds || k > 0);
      });
    }
  }
}

// More rows of the right operand than this would fight for the same cache sets.
constexpr int64_t kStreams = 8;

template <int kRows, int kVectors, class T, class Lanes>
HWY_INLINE void AddScaledVectors(Rows x, const T* right, int64_t stride, int64_t depth, Rows sums,
                                 Lanes lanes) {
  Floats partial[kRows][kVectors];
  const auto for_each = [&](const auto& body) FOOTHILL_INLINE {
    Unrolled<kRows * kVectors>([&](int i) FOOTHILL_INLINE {
      body(partial[i / kVectors][i % kVectors], sums[i / kVectors] + i % kVectors * kLanes);
    });
  };
  for_each([&](Floats& sum, const float* place) FOOTHILL_INLINE { sum = Load(place, lanes); });
  for (int64_t k = 0; k < depth; ++k, right += stride) {
    Unrolled<kVectors>([&](int v) FOOTHILL_INLINE {
      if (v * kLanes * sizeof(T) % kCacheLine == 0) Prefetch(right, kStreams * stride + v * kLanes, lanes);
      const Floats weights = Load(right + v * kLanes, lanes);
      Unrolled<kRows>(
          [&](int r) FOOTHILL_INLINE { partial[r][v] = hn::MulAdd(Splat(x[r][k]), weights, partial[r][v]); });
    });
  }
  for_each([&](const Floats& sum, float* place) FOOTHILL_INLINE { Store(sum, place, lanes); });
}

// For a right operand whose rows are dense. The sums are added to.
template <class T>
void AddScaledRows(Rows x, const T* right, int64_t stride, ProductShape shape, Rows sums) {
  constexpr int kVectors = 4;
  const int64_t whole = shape.columns - shape.columns % (kVectors * kLanes);
  for (int64_t k = 0; k < shape.depth; k += kStreams, right += kStreams * stride) {
    const int64_t depth = std::min(kStreams, shape.depth - k);
    ForEachRowGroup(shape.rows, [&]<int kRows>(int64_t row) FOOTHILL_INLINE {
      for (int64_t i = 0; i < whole; i += kVectors * kLanes)
        AddScaledVectors<kRows, kVectors>(x.From(row, k), right + i, stride, depth, sums.From(row, i),
                                          AllLanes());
      ForEachVector(shape.columns - whole, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
        AddScaledVectors<kRows, 1>(x.From(row, k), right + whole + i, stride, depth,
                                   sums.From(row, whole + i), lanes);
      });
    });
  }
}

// Calls body(matrix, k, column, shape) on parts of the right operand whose dense direction is the factor's:
// on all of it if it lies that way, or else on copies of `most` elements. k and column count within the
// block.
template <class Body>
void ForEachDensePart(const Block& block, Range depth, ProductShape most, const Body& body) {
  const auto* plain = std::get_if<Matrix>(&block.right);
  const int64_t offset = block.depth.begin;
  if (plain != nullptr && (plain->row_stride == 1 || plain->column_stride == 1)) {
    return body(plain->From(offset + depth.begin, block.columns.begin), depth.begin, 0,
                ProductShape{block.rows, block.columns.size(), depth.size()});
  }
  ThreadScratch scratch;
  auto* buffer = scratch.Take<float>(most.columns * most.depth);
  for (int64_t k = depth.begin; k < depth.end; k += most.depth) {
    for (int64_t first = block.columns.begin; first < block.columns.end; first += most.columns) {
      const Range part{offset + k, offset + std::min(k + most.depth, depth.end)};
      const Range columns{first, std::min(first + most.columns, block.columns.end)};
      body(ReadAsFloats(block.right, part, columns, buffer), k, first - block.columns.begin,
           ProductShape{block.rows, columns.size(), part.size()});
    }
  }
}

void MultiplyByDots(const Block& block, Rows x) {
  const int64_t depth = std::min<int64_t>(block.depth.size(), 2048);
  const ProductShape most{0, RoundUp(DivideRoundingUp(kTileElements, depth), kDotColumns), depth};
  ForEachDensePart(block, {0, block.depth.size()}, most,
                   [&](const Matrix& right, int64_t k, int64_t column, ProductShape shape) {
                     Visit(ReadableTypes(), right.dtype, [&]<class T>() {
                       Dots(x.From(0, k), static_cast<const T*>(right.data), right.column_stride, shape,
                            {block.sums + column, block.stride}, k > 0);
                     });
                   });
}

void MultiplyByScaledRows(const Block& block, Rows x) {
  const int64_t width = block.columns.size();
  const Partition chains = Partition::AtMost(block.depth.size(), kLongestChain, 32);
  ThreadScratch scratch;
  const Rows sums{block.sums, block.stride};
  const Rows later{scratch.Take<float>(block.rows * width), width};
  for (int64_t row = 0; row < block.rows; ++row) std::fill_n(sums[row], width, 0.0F);
  if (chains.count > 1) std::fill_n(later.first, block.rows * width, 0.0F);
  for (int64_t chain = 0; chain < chains.count; ++chain) {
    ForEachDensePart(block, chains[chain], {0, 256, 16},
                     [&](const Matrix& right, int64_t k, int64_t column, ProductShape shape) {
                       Visit(ReadableTypes(), right.dtype, [&]<class T>() {
                         AddScaledRows(x.From(0, k), static_cast<const T*>(right.data), right.row_stride,
                                       shape, (chain == 0 ? sums : later).From(0, column));
                       });
                     });
    for (int64_t row = 0; row < block.rows && chain > 0; ++row) MoveInto(sums[row], later[row], width);
  }
}

}  // namespace

void MultiplyFewRows(const Block& block) {
  ThreadScratch scratch;
  Rows x{static_cast<float*>(block.left.data), block.left.row_stride};
  if (block.left.dtype != ACL_FLOAT || block.left.column_stride != 1) {
    x = {scratch.Take<float>(block.rows * block.depth.size()), block.depth.size()};
    Convert({x.first, ACL_FLOAT, 1, x.stride}, block.left, block.rows, block.depth.size());
  }
  RunsAlongDepth(block.right) ? MultiplyByDots(block, x) : MultiplyByScaledRows(block, x);
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {
namespace {

// With one scale for a column, it is cheaper to scale the sums than the weights.
bool TryScalingAfterwards(const Block& block, const QuantizedMatrix& right) {
  const int64_t group = block.depth.begin / right.group_size, width = block.columns.size();
  const bool is_dense = right.values.row_stride == 1 || right.values.column_stride == 1;
  if (right.values.dtype != ACL_INT8 || !is_dense || right.offsets.data != nullptr ||
      group != (block.depth.end - 1) / right.group_size)
    return false;
  const Factor values = right.values;
  FOOTHILL_DISPATCH(MultiplyFewRows)
  ({block.left, values, block.rows, block.columns, block.depth, block.sums, block.stride});
  ThreadScratch scratch;
  auto* scales = scratch.Take<float>(width);
  Convert({scales, ACL_FLOAT}, right.scales.From(group, block.columns.begin), 1, width);
  for (int64_t row = 0; row < block.rows; ++row) {
    float* sums = block.sums + row * block.stride;
    std::transform(sums, sums + width, scales, sums, std::multiplies());
  }
  return true;
}

}  // namespace

void MultiplyFewRows(const Block& block) {
  const auto* quantized = std::get_if<QuantizedMatrix>(&block.right);
  if (quantized != nullptr &&
      (TryQuantizedDots(block, *quantized) || TryScalingAfterwards(block, *quantized)))
    return;
  FOOTHILL_DISPATCH(MultiplyFewRows)(block);
}

}  // namespace foothill
#endif
