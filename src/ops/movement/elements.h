// Single elements to fill tensors with.
#pragma once

#include "plan/planner.h"

namespace foothill {

// Both have rank 0 and the type of `model`. A value that an integer type cannot hold is refused.
Tensor ZeroLike(Planner& planner, const Tensor& model);
Tensor ElementLike(Planner& planner, const Tensor& model, const char* name, const aclScalar* handle);

}  // namespace foothill
