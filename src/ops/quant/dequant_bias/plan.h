#pragma once

#include "plan/planner.h"
#include "plan/row_grid.h"

namespace foothill {

struct DequantBiasPlan {
  using OutTypes = Types<Half, BFloat16>;

  Operand x;
  Strip weight_scale;
  Operand activate_scale;
  Strip bias;
  Operand out;
  RowGrid grid;
};

void DequantBiasOnCpu(const DequantBiasPlan& plan, const Frame& frame);

}  // namespace foothill
