#pragma once

#include "ops/elementwise/engine/formula.h"

namespace foothill {

// x * scalar, for other operators' kernels.
Formula MulsFormula();

}  // namespace foothill
