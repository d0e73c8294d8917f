#pragma once

#include "ops/elementwise/engine/formula.h"

namespace foothill {

// x * scalar, for other operators' kernels.
Formula MulsFormula();
// x * y, rounded to a whole number.
Formula RoundedProductFormula();

}  // namespace foothill
