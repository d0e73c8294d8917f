// The plans of the steps that the planner adds by itself.
#pragma once

#include "plan/planner.h"

namespace foothill {

struct CopyPlan {
  View to;
  View from;
};

struct FillPlan {
  Strip target;
  int64_t count;
  double value;
};

}  // namespace foothill
