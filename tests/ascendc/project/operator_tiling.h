#pragma once

#include "register/tilingdata_base.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(Inner)
TILING_DATA_FIELD_DEF(uint64_t, wide);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(InnerOp, Inner)

BEGIN_TILING_DATA_DEF(SumTiling)
TILING_DATA_FIELD_DEF(uint8_t, narrow);
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
TILING_DATA_FIELD_DEF_ARR(float, 2, terms);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Sum, SumTiling)

}  // namespace optiling
