#pragma once

#include "ops/batch_norm/engine/sums.h"

namespace foothill {

struct BatchNormReducePlan {
  ChannelSumsPlan sums;
  Strip sum;
  Strip square_sum;
};

}  // namespace foothill
