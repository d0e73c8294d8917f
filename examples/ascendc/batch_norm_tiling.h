#pragma once

#include <cstdint>

#include "kernel_tiling/kernel_tiling.h"

// The input is [batches, columns]. Columns are independent, so they are cut into tiles that the cores share.
struct TilingData {
  uint32_t batches;
  uint32_t columns;
  uint32_t tileColumns;
  uint32_t tmpBytes;
  float epsilon;
  BatchNormTiling batchNorm;
};

// `batches` is a multiple of 8 and `columns` of 64. Returns the number of cores to launch, or 0 on failure.
uint32_t ChooseTiling(uint32_t batches, uint32_t columns, float epsilon, TilingData& tiling);
