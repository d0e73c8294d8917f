#pragma once

#include "ops/reduce/engine/engine.h"

namespace foothill {

// The p-norm of elements of that type. `name` is p's, for a refusal.
Reduction NormOf(const char* name, double p, aclDataType dtype);

}  // namespace foothill
