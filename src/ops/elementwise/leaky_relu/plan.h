#pragma once

#include "ops/common/planner.h"

namespace foothill {

void PlanLeakyRelu(Planner& planner, const Tensor& self, double slope, const Tensor& out);

}  // namespace foothill
