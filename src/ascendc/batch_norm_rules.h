// What BatchNorm asks of its shape. The tiling functions and the kernel-side call apply the same rules.
#pragma once

#include <string>

#include "ascendc/detail/chip.h"
#include "ascendc/kernel_tiling/kernel_tiling.h"
#include "core/error.h"

namespace foothill::ascendc {

// Empty if the shape is allowed.
inline std::string BatchNormShapeProblem(const BatchNormTiling& tiling, bool basic_block) {
  const int64_t plane_bytes = int64_t{tiling.shLength} * tiling.typeSize;
  const int64_t gamma_bytes = int64_t{tiling.bLength} * tiling.typeSize;
  if (tiling.originalBLength == 0 || tiling.originalBLength > tiling.bLength || tiling.shLength == 0) {
    return "the tiling was not filled by GetBatchNormNDTilingInfo";
  }
  if (plane_bytes % kBlockBytes != 0) {
    return Concat("S*H is ", tiling.shLength, " elements (", plane_bytes,
                  " bytes), but must be aligned to 32 bytes");
  }
  if (gamma_bytes % kBlockBytes != 0) {
    return Concat(
        "gamm and beta have B = ", tiling.bLength, " elements (", gamma_bytes,
        " bytes), but must be aligned to 32 bytes; pad B in srcShape and keep it in originSrcShape");
  }
  if (basic_block &&
      (tiling.originalBLength % 8 != 0 || tiling.shLength % 64 != 0 || tiling.shLength >= 2048)) {
    return Concat(
        "originB is ", tiling.originalBLength, " and S*H is ", tiling.shLength,
        ", but isBasicBlock needs originB to be a multiple of 8, and S*H a multiple of 64 below 2048");
  }
  return {};
}

// Room for gamm and beta as floats, and for the float mean and variance of so many columns.
inline int64_t BatchNormTemporaryBytes(const BatchNormTiling& tiling, int64_t columns) {
  return 2 * RoundUpToBlock(int64_t{tiling.bLength} * 4) + 2 * RoundUpToBlock(columns * 4);
}
inline int64_t BatchNormLeastTemporaryBytes(const BatchNormTiling& tiling) {
  return BatchNormTemporaryBytes(tiling, kBlockBytes / tiling.typeSize);
}

}  // namespace foothill::ascendc
