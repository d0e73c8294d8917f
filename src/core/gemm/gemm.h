// The one matrix product. Operands are read where they lie, whatever their strides and types, and sums are
// made in float32 and rounded once. The order of additions depends on a product's shape and strides, and not
// on how it is cut into tiles.
#pragma once

#include <variant>

#include "core/convert.h"
#include "core/function_ref.h"
#include "core/partition.h"

namespace foothill {

// Element (k, n) is (values(k, n) + offsets(g, n)) * scales(g, n), where g is k / group_size.
struct QuantizedMatrix {
  Matrix values;      // INT8 or INT4
  int first_bit = 0;  // of element (0, 0)
  Matrix scales;
  Matrix offsets;  // with null data if there are none
  int64_t group_size;
};

// A matrix that exists nowhere, such as the windows of an image. It writes the part that it is asked for.
using GeneratedMatrix = FunctionRef<void(float* to, int64_t row_stride, Range rows, Range columns)>;

// A plain one has one of FloatTypes, as every other Matrix here does.
using Factor = std::variant<Matrix, QuantizedMatrix, GeneratedMatrix>;

// [rows, depth] times [depth, columns].
struct ProductShape {
  int64_t rows;
  int64_t columns;
  int64_t depth;
};

// out = alpha * left @ right + beta * addend. The addend may be `out`; with null data, there is none.
struct MatrixProduct {
  ProductShape shape;
  Matrix left;
  Factor right;
  Matrix out;
  Matrix addend = {};
  float alpha = 1;
  float beta = 1;
};

// Up to this many rows, `right` is used as it lies. More rows pay for rearranging it.
constexpr int64_t kFewRows = 12;

// Cuts a part of a result into tiles whose sums fit the thread's scratch.
void ForEachSmallTile(const ProductShape& shape, Range rows, Range columns,
                      FunctionRef<void(Range rows, Range columns)> compute);

// Computes a part of the result, of any size, on the calling thread.
void MultiplyTile(const MatrixProduct& product, Range rows, Range columns);

inline void Multiply(const MatrixProduct& product) {
  MultiplyTile(product, {0, product.shape.rows}, {0, product.shape.columns});
}

// Shares the tiles of `count` products of one shape among the threads.
void ParallelTiles(int64_t count, const ProductShape& shape,
                   FunctionRef<void(int64_t product, Range rows, Range columns)> multiply);

}  // namespace foothill
