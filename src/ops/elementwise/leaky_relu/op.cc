#include "aclnnop/aclnn_leaky_relu.h"
#include "ops/elementwise/leaky_relu/plan.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/elementwise/leaky_relu/op.cc"
#include <hwy/foreach_target.h>

#include "ops/elementwise/engine/map-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

void LeakyReluKernel(const ElementwiseRun& run) {
  Map<1>(FloatTypes{}, run,
         [](auto x, Floats slope) FOOTHILL_INLINE { return IfThenElse(x > Zeros(), x, x * slope); });
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
using namespace foothill;

void foothill::PlanLeakyRelu(Planner& planner, const Tensor& self, double slope, const Tensor& out) {
  RequireDType({self, out}, FloatTypes{});
  PlanElementwise(planner, FOOTHILL_DISPATCH(LeakyReluKernel), out, {self}, self.dtype(), {slope});
}

aclnnStatus aclnnLeakyReluGetWorkspaceSize(const aclTensor* self, const aclScalar* negativeSlope,
                                           const aclTensor* out, uint64_t* workspaceSize,
                                           aclOpExecutor** executor) {
  return PlanOperator("aclnnLeakyRelu", workspaceSize, executor, [&](Planner& planner) {
    const Tensor input = planner.Input("self", self);
    const Tensor output = planner.Output("out", out);
    PlanLeakyRelu(planner, input, Planner::RealInput("negativeSlope", negativeSlope), output);
  });
}

aclnnStatus aclnnInplaceLeakyReluGetWorkspaceSize(const aclTensor* selfRef, const aclScalar* negativeSlope,
                                                  uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnInplaceLeakyRelu", workspaceSize, executor, [&](Planner& planner) {
    const Tensor input = planner.Input("selfRef", selfRef);
    const Tensor output = planner.Output("selfRef", selfRef);
    PlanLeakyRelu(planner, input, Planner::RealInput("negativeSlope", negativeSlope), output);
  });
}

FOOTHILL_DEFINE_LAUNCH(aclnnLeakyRelu)
FOOTHILL_DEFINE_LAUNCH(aclnnInplaceLeakyRelu)
#endif
