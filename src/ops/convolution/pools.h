#pragma once

#include "ops/convolution/planes.h"
#include "ops/convolution/window.h"

namespace foothill {

struct PoolPlan {
  Operand x;
  OutputPlanes out;
  Window vertical;
  Window horizontal;
  // For averages.
  bool counts_padding = false;
  int64_t divisor = 0;  // 0 for the size of the window
};

}  // namespace foothill
