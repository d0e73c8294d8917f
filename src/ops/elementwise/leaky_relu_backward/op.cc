#include "aclnnop/aclnn_leaky_relu_backward.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/elementwise/leaky_relu_backward/op.cc"
#include <hwy/foreach_target.h>

#include "ops/elementwise/engine/map-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

void LeakyReluBackwardKernel(const ElementwiseRun& run) {
  Map<2>(FloatTypes{}, run, [](auto dy, auto x, Floats slope) FOOTHILL_INLINE {
    return IfThenElse(x > Zeros(), dy, dy * slope);
  });
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
using namespace foothill;

aclnnStatus aclnnLeakyReluBackwardGetWorkspaceSize(const aclTensor* gradOutput, const aclTensor* self,
                                                   const aclScalar* negativeSlope, bool selfIsResult,
                                                   const aclTensor* out, uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return PlanOperator("aclnnLeakyReluBackward", workspaceSize, executor, [&](Planner& planner) {
    const Tensor dy = planner.Input("gradOutput", gradOutput);
    const Tensor x = planner.Input("self", self);
    const Tensor dx = planner.Output("out", out);
    const double slope = Planner::RealInput("negativeSlope", negativeSlope);
    RequireDType({dy, x, dx}, FloatTypes{});
    Require(!selfIsResult || !(slope < 0), "negativeSlope is ", slope,
            ", but with selfIsResult it must not be negative: the result has lost the input's sign");
    PlanElementwise(planner, FOOTHILL_DISPATCH(LeakyReluBackwardKernel), dx, {dy, x}, PromoteTypes(dy, x),
                    {slope});
  });
}

FOOTHILL_DEFINE_LAUNCH(aclnnLeakyReluBackward)
#endif
