// Broadcasting, strides and mixed types for element-wise operators, whose kernels then see only dense runs of
// one type.
#pragma once

#include "ops/elementwise/engine/formula.h"
#include "ops/elementwise/engine/promotion.h"
#include "plan/planner.h"

namespace foothill {

// Checks the types, and that the inputs broadcast to out's shape. `out` may be one of the inputs.
void PlanMap(Planner& planner, const Formula& formula, Tensors inputs, std::span<const NamedScalar> scalars,
             const Tensor& out);

// An argument, with its name in the prototype.
template <class Handle>
struct Named {
  const char* name;
  const Handle* handle;
};

// The whole of phase one, for an operator that is just a formula.
aclnnStatus PlanMapOperator(const char* name, const Formula& formula,
                            std::initializer_list<Named<aclTensor>> inputs,
                            std::initializer_list<Named<aclScalar>> scalars, Named<aclTensor> out,
                            uint64_t* workspace_size, aclOpExecutor** executor) noexcept;

}  // namespace foothill
