// Which type a formula is computed in.
#pragma once

#include "ops/elementwise/engine/formula.h"
#include "plan/checks.h"
#include "runtime/descriptors.h"

namespace foothill {

struct NamedScalar {
  const char* name;
  Scalar value;
};

struct Arithmetic {
  aclDataType kernel_dtype;
  aclDataType wrap_dtype;  // An integer result wraps to the promoted type before it is stored.
  FormulaScalars scalars;
};

// Refuses types that the formula does not take, and an `out` that cannot hold the result.
Arithmetic ChooseArithmetic(const Formula& formula, Tensors inputs, std::span<const NamedScalar> scalars,
                            const Tensor& out);

}  // namespace foothill
