// The activations that other operators are built from.
#pragma once

#include "ops/elementwise/engine/formula.h"
#include "plan/planner.h"

namespace foothill {

void PlanLeakyRelu(Planner& planner, const Tensor& self, double slope, const Tensor& out);

// `approximate` is the operators' argument: 0 for erf, 1 for tanh.
Formula GeluFormula(int64_t approximate);

}  // namespace foothill
