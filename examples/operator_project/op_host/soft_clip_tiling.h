#pragma once

#include "register/tilingdata_base.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(SoftClipTiling)
TILING_DATA_FIELD_DEF(uint64_t, length);
TILING_DATA_FIELD_DEF(uint32_t, tileLength);
TILING_DATA_FIELD_DEF(float, limit);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(SoftClip, SoftClipTiling)
REGISTER_TILING_DATA_CLASS(SoftClipGrad, SoftClipTiling)

}  // namespace optiling
