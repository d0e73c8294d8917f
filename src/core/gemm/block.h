// What the files of the matrix product share.
#pragma once

#include "core/gemm/gemm.h"

namespace foothill {

// The most additions that follow one another into one float.
constexpr int64_t kLongestChain = 288;

// sums = left @ right(depth, columns), with at most kLongestRun of depth, and at least 1.
struct Block {
  Matrix left;  // from the block's first row and the start of its depth
  const Factor& right;
  int64_t rows;
  Range columns;
  Range depth;
  float* sums;
  int64_t stride;  // of the sums' rows
};

void MultiplyFewRows(const Block& block);
void MultiplyPanels(const Block& block);
// False, with nothing done, unless the weights lie as its kernel needs them.
bool TryQuantizedDots(const Block& block, const QuantizedMatrix& right);

// Whether the elements of a column are nearer each other than those of a row.
bool RunsAlongDepth(const Factor& factor);
// Fills `buffer` with a dense copy of a part of the factor, which runs the way that the factor does.
Matrix ReadAsFloats(const Factor& factor, Range depth, Range columns, float* buffer);
void Dequantize(const Matrix& to, const QuantizedMatrix& from, Range depth, Range columns);

// Rearranges `lines` rows of `from` as panels of `width` rows, each stored column by column and PanelPitch
// after the last. Rows that the last panel lacks are zero.
void PackPanels(float* panels, int64_t width, const Matrix& from, int64_t lines, int64_t depth);

// Packing writes a little past a panel, and kernels read there.
constexpr int64_t PanelPitch(int64_t width, int64_t depth) {
  return RoundUp(width * RoundUp(depth, 4), 16) + 16;
}

// sums = alpha * sums + beta * addend, for adjacent elements.
void ScaleAndAdd(float* sums, float alpha, const float* addend, float beta, int64_t count);

}  // namespace foothill
