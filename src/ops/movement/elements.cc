#include "ops/movement/elements.h"

#include <cmath>

namespace foothill {

Tensor ZeroLike(Planner& planner, const Tensor& model) {
  RequireMovable(model, model);
  return planner.Constant("zero", model.dtype(), {}, Scalar().bytes.data());
}

Tensor ElementLike(Planner& planner, const Tensor& model, const char* name, const aclScalar* handle) {
  RequireMovable(model, model);
  Scalar given = Planner::ScalarInput(name, handle);
  const aclDataType dtype = model.dtype();
  if (given.dtype == dtype) return planner.Constant(name, dtype, {}, given.bytes.data());
  const double value = given.ToDouble(name);
  if (!RealTypes::Has(dtype) || !RealTypes::Has(given.dtype)) {
    Require(value == 0, name, " has dtype ", given.dtype, ", but must be 0 or have that of ", model.name(),
            ", ", dtype);
    return ZeroLike(planner, model);
  }
  Scalar converted{dtype, {}};
  Convert({converted.bytes.data(), dtype}, {given.bytes.data(), given.dtype}, 1, 1);
  Require(IsFloating(dtype) || dtype == ACL_BOOL || converted.ToDouble(name) == std::trunc(value), name,
          " is ", value, ", which the ", dtype, " of ", model.name(), " cannot hold");
  return planner.Constant(name, dtype, {}, converted.bytes.data());
}

}  // namespace foothill
