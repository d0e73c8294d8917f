// Comparisons, and the operators that choose by one.
#include "aclnnop/aclnn_clamp.h"
#include "aclnnop/aclnn_eq_tensor.h"
#include "aclnnop/aclnn_gt_scalar.h"
#include "aclnnop/aclnn_maximum.h"
#include "aclnnop/aclnn_threshold.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/elementwise/comparisons.cc"
#include <hwy/foreach_target.h>

#include "ops/elementwise/engine/map-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE::formulas {
namespace {

struct EqTensor : Binary<OrderedTypes, Result::kTruth> {
  template <class V>
  static HWY_INLINE V Apply(V a, V b) {
    return IfThenElseZero(a == b, Constant(a, 1));
  }
};

struct GtScalar : Unary<OrderedTypes, Result::kTruth> {
  template <class V>
  static HWY_INLINE V Apply(V a, V b) {
    return IfThenElseZero(a > b, Constant(a, 1));
  }
};

struct Maximum : Binary<OrderedTypes> {
  template <class V>
  static HWY_INLINE V Apply(V a, V b) {
    return math::Larger(a, b);
  }
};

using ClampMin = WithScalar<Maximum>;

struct ClampMax : Unary<OrderedTypes, Result::kPromoted> {
  template <class V>
  static HWY_INLINE V Apply(V x, V highest) {
    return math::Smaller(x, highest);
  }
};

struct Clamp : Unary<OrderedTypes, Result::kPromoted> {
  template <class V>
  static HWY_INLINE V Apply(V x, V lowest, V highest) {
    return math::Smaller(math::Larger(x, lowest), highest);
  }
};

struct Threshold : Unary<OrderedTypes, Result::kPromoted> {
  template <class V>
  static HWY_INLINE V Apply(V x, V threshold, V value) {
    return IfThenElse(Or(x < threshold, x == threshold), value, x);
  }
};

}  // namespace
}  // namespace foothill::HWY_NAMESPACE::formulas
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
using namespace foothill;

FOOTHILL_BINARY(EqTensor, other)
FOOTHILL_UNARY(GtScalar, other)
FOOTHILL_BINARY(Maximum, other)
FOOTHILL_UNARY(ClampMin, clipValueMin)
FOOTHILL_UNARY(ClampMax, clipValueMax)
FOOTHILL_UNARY(Threshold, threshold, value)

namespace {

void PlanClamp(Planner& planner, const Tensor& self, const aclScalar* lowest, const aclScalar* highest,
               const Tensor& out) {
  Check(lowest != nullptr || highest != nullptr, ACLNN_ERR_PARAM_NULLPTR,
        "clipValueMin is null and clipValueMax is null, but one is needed");
  std::vector<NamedScalar> bounds;
  for (const auto& [name, bound] : {std::pair("clipValueMin", lowest), std::pair("clipValueMax", highest)}) {
    if (bound != nullptr) bounds.push_back({name, Planner::ScalarInput(name, bound)});
  }
  const Formula one_sided = lowest != nullptr ? FOOTHILL_FORMULA(ClampMin) : FOOTHILL_FORMULA(ClampMax);
  PlanMap(planner, bounds.size() == 2 ? FOOTHILL_FORMULA(Clamp) : one_sided, {self}, bounds, out);
}

}  // namespace

aclnnStatus aclnnClampGetWorkspaceSize(const aclTensor* self, const aclScalar* clipValueMin,
                                       const aclScalar* clipValueMax, const aclTensor* out,
                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnClamp", workspaceSize, executor, [&](Planner& planner) {
    const Tensor input = planner.Input("self", self);
    PlanClamp(planner, input, clipValueMin, clipValueMax, planner.Output("out", out));
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnClamp)

aclnnStatus aclnnInplaceClampGetWorkspaceSize(const aclTensor* selfRef, const aclScalar* clipValueMin,
                                              const aclScalar* clipValueMax, uint64_t* workspaceSize,
                                              aclOpExecutor** executor) {
  return PlanOperator("aclnnInplaceClamp", workspaceSize, executor, [&](Planner& planner) {
    const Tensor input = planner.Input("selfRef", selfRef);
    PlanClamp(planner, input, clipValueMin, clipValueMax, planner.Output("selfRef", selfRef));
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnInplaceClamp)
#endif
