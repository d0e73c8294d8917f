#pragma once

#include "core/partition.h"
#include "ops/common/planner.h"

namespace foothill {

struct DequantBiasPlan {
  using OutTypes = Types<Half, BFloat16>;

  Operand x;
  Strip weight_scale;
  Operand activate_scale;
  Strip bias;
  Operand out;
  Partition rows;
  Partition columns;
};

void DequantBiasOnCpu(const DequantBiasPlan& plan, const Frame& frame);

}  // namespace foothill
