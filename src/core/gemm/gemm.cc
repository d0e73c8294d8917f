#include "core/gemm/gemm.h"

#include <algorithm>
#include <cstdlib>

#include "core/gemm/block.h"
#include "core/parallel.h"
#include "core/thread_scratch.h"

namespace foothill {
namespace {

// Multiples of every kernel's tile.
constexpr int64_t kRowStep = 12;
constexpr int64_t kColumnStep = 32;

// Packed rows should fill about half of the second-level cache, and the sums must fit the thread's scratch.
constexpr int64_t kMostRows = 22 * kRowStep;

int64_t MostColumns(const ProductShape& shape) {
  return (shape.rows <= kFewRows ? 4096 : 768) / (shape.depth > kLongestRun ? 4 : 1);
}

void Sum(const MatrixProduct& product, Range rows, Range columns, float* sums, int64_t stride) {
  const auto sum_over = [&](Range depth) {
    const Block block{
        product.left.From(rows.begin, depth.begin), product.right, rows.size(), columns, depth, sums, stride};
    product.shape.rows <= kFewRows ? MultiplyFewRows(block) : MultiplyPanels(block);
  };
  const Partition runs = IntoRuns(product.shape.depth);
  if (runs.count == 1) return sum_over(runs[0]);

  ThreadScratch scratch;
  const int64_t width = columns.size();
  auto* totals = scratch.Take<double>(rows.size() * width);
  std::fill_n(totals, rows.size() * width, 0.0);
  for (int64_t run = 0; run < runs.count; ++run) {
    sum_over(runs[run]);
    for (int64_t row = 0; row < rows.size(); ++row) {
      for (int64_t i = 0; i < width; ++i) totals[row * width + i] += sums[row * stride + i];
    }
  }
  Convert({sums, ACL_FLOAT, 1, stride}, {totals, ACL_DOUBLE, 1, width}, rows.size(), width);
}

void ComputeTile(const MatrixProduct& product, Range rows, Range columns) {
  const Matrix out = product.out.From(rows.begin, columns.begin);
  const bool has_addend = product.addend.data != nullptr;
  const bool is_plain = !has_addend && product.alpha == 1;
  if (is_plain && out.dtype == ACL_FLOAT && out.column_stride == 1 && out.row_stride >= 0)
    return Sum(product, rows, columns, static_cast<float*>(out.data), out.row_stride);

  ThreadScratch scratch;
  const int64_t width = columns.size();
  auto* sums = scratch.Take<float>(rows.size() * width);
  Sum(product, rows, columns, sums, width);
  const int64_t height = kTileElements / width;
  auto* addend = has_addend ? scratch.Take<float>(kTileElements) : nullptr;
  for (int64_t row = 0; row < rows.size() && !is_plain; row += height) {
    const int64_t count = std::min(height, rows.size() - row);
    if (has_addend)
      Convert({addend, ACL_FLOAT, 1, width}, product.addend.From(rows.begin + row, columns.begin), count,
              width);
    ScaleAndAdd(sums + row * width, product.alpha, addend, product.beta, count * width);
  }
  Convert(out, {sums, ACL_FLOAT, 1, width}, rows.size(), width);
}

}  // namespace

bool RunsAlongDepth(const Factor& factor) {
  if (std::holds_alternative<GeneratedMatrix>(factor)) return false;
  const auto* plain = std::get_if<Matrix>(&factor);
  const Matrix& values = plain != nullptr ? *plain : std::get<QuantizedMatrix>(factor).values;
  return values.row_stride == 1 ||
         (values.column_stride != 1 && std::abs(values.row_stride) < std::abs(values.column_stride));
}

Matrix ReadAsFloats(const Factor& factor, Range depth, Range columns, float* buffer) {
  const bool along_depth = RunsAlongDepth(factor);
  const Matrix to{buffer, ACL_FLOAT, along_depth ? depth.size() : 1, along_depth ? 1 : columns.size()};
  if (const auto* plain = std::get_if<Matrix>(&factor)) {
    const Matrix from = plain->From(depth.begin, columns.begin);
    along_depth ? Convert(to.Transposed(), from.Transposed(), columns.size(), depth.size())
                : Convert(to, from, depth.size(), columns.size());
  } else if (const auto* quantized = std::get_if<QuantizedMatrix>(&factor)) {
    Dequantize(to, *quantized, depth, columns);
  } else {
    std::get<GeneratedMatrix>(factor)(buffer, to.row_stride, depth, columns);
  }
  return to;
}

void ForEachSmallTile(const ProductShape& shape, Range rows, Range columns,
                      FunctionRef<void(Range, Range)> compute) {
  const Partition down = Partition::AtMost(rows.size(), kMostRows, kRowStep);
  const Partition across = Partition::AtMost(columns.size(), MostColumns(shape), kColumnStep);
  for (int64_t j = 0; j < across.count; ++j) {
    for (int64_t i = 0; i < down.count; ++i)
      compute(down[i].Shifted(rows.begin), across[j].Shifted(columns.begin));
  }
}

void MultiplyTile(const MatrixProduct& product, Range rows, Range columns) {
  ForEachSmallTile(product.shape, rows, columns,
                   [&](Range down, Range across) { ComputeTile(product, down, across); });
}

void ParallelTiles(int64_t count, const ProductShape& shape,
                   FunctionRef<void(int64_t, Range, Range)> multiply) {
  if (count == 0 || shape.rows == 0 || shape.columns == 0) return;
  // In multiplications: a few microseconds. Fetching an element of `right` costs as much as a few rows do.
  constexpr int64_t kLeastWork = 192 << 10;
  const int64_t work =
      SaturatingProduct((shape.rows + 3) * shape.columns, std::max<int64_t>(shape.depth, 16));
  const int64_t worthwhile = std::max<int64_t>(SaturatingProduct(work, count) / kLeastWork, 1);
  const int64_t threads = worthwhile > 1 ? ThreadCount() : 1;
  // Two each, so that a thread that comes late leaves one to the others.
  const int64_t tiles_wanted = DivideRoundingUp(std::min(worthwhile, threads > 1 ? 2 * threads : 1), count);

  int64_t row_parts = DivideRoundingUp(shape.rows, kMostRows);
  int64_t column_parts = DivideRoundingUp(shape.columns, MostColumns(shape));
  while (row_parts * column_parts < tiles_wanted) {
    const bool is_tall = shape.rows > kFewRows && shape.rows * column_parts > shape.columns * row_parts;
    ++(is_tall ? row_parts : column_parts);
  }
  const Partition down = Partition::Into(shape.rows, row_parts, kRowStep);
  const Partition across =
      Partition::Into(shape.columns, column_parts, shape.rows <= kFewRows ? kColumnStep / 2 : kColumnStep);
  const int64_t tiles = down.count * across.count;
  ParallelRanges(count * tiles, std::max<int64_t>(kLeastWork / work, 1), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i)
      multiply(i / tiles, down[i % down.count], across[i % tiles / down.count]);
  });
}

}  // namespace foothill
