// The tiling structs of the high-level calls. The fields are Foothill's own: pass them on unread.
#pragma once

#include "../register/tilingdata_base.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(BatchNormTiling)
TILING_DATA_FIELD_DEF(uint32_t, originalBLength)
TILING_DATA_FIELD_DEF(uint32_t, bLength)
TILING_DATA_FIELD_DEF(uint32_t, shLength)
TILING_DATA_FIELD_DEF(uint32_t, typeSize)
END_TILING_DATA_DEF

BEGIN_TILING_DATA_DEF(SoftMaxTiling)
TILING_DATA_FIELD_DEF(uint32_t, srcM)
TILING_DATA_FIELD_DEF(uint32_t, srcK)
END_TILING_DATA_DEF

BEGIN_TILING_DATA_DEF(RowNormTiling)
TILING_DATA_FIELD_DEF(uint32_t, bLength)
TILING_DATA_FIELD_DEF(uint32_t, sLength)
TILING_DATA_FIELD_DEF(uint32_t, hLength)
TILING_DATA_FIELD_DEF(uint32_t, originalHLength)
END_TILING_DATA_DEF
struct LayerNormTiling : RowNormTiling {};
struct RmsNormTiling : RowNormTiling {};

BEGIN_TILING_DATA_DEF(PadTiling)
TILING_DATA_FIELD_DEF(uint32_t, srcHeight)
TILING_DATA_FIELD_DEF(uint32_t, srcWidth)
TILING_DATA_FIELD_DEF(uint32_t, srcOriWidth)
END_TILING_DATA_DEF

BEGIN_TILING_DATA_DEF(UnPadTiling)
TILING_DATA_FIELD_DEF(uint32_t, srcHeight)
TILING_DATA_FIELD_DEF(uint32_t, srcWidth)
END_TILING_DATA_DEF

}  // namespace optiling

using BatchNormTiling = optiling::BatchNormTiling;
using LayerNormTiling = optiling::LayerNormTiling;
using PadTiling = optiling::PadTiling;
using RmsNormTiling = optiling::RmsNormTiling;
using SoftMaxTiling = optiling::SoftMaxTiling;
using UnPadTiling = optiling::UnPadTiling;
