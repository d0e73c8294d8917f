#pragma once

#include "ops/elementwise/engine/formula.h"

namespace foothill {

// Of a gate and a value, for other operators' kernels. The clipped one has the scalars alpha, limit and bias.
Formula SwiGluFormula(bool is_clipped);

}  // namespace foothill
