#include "aclnnop/aclnn_mul.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/elementwise/mul/op.cc"
#include <hwy/foreach_target.h>

#include "ops/elementwise/engine/map-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

void MulKernel(const ElementwiseRun& run) {
  Map<2>(NumberTypes{}, run, [](auto a, auto b, auto /*scalar*/) FOOTHILL_INLINE { return a * b; });
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
using namespace foothill;

namespace {

void PlanMul(Planner& planner, const BinaryTensors& t) {
  PlanElementwise(planner, FOOTHILL_DISPATCH(MulKernel), t.out, {t.self, t.other},
                  PromoteTypes(t.self, t.other));
}

}  // namespace

aclnnStatus aclnnMulGetWorkspaceSize(const aclTensor* self, const aclTensor* other, const aclTensor* out,
                                     uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnMul", workspaceSize, executor, [&](Planner& planner) {
    PlanMul(planner, BinaryTensors::OutOfPlace(planner, self, other, out));
  });
}

aclnnStatus aclnnInplaceMulGetWorkspaceSize(const aclTensor* selfRef, const aclTensor* other,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnInplaceMul", workspaceSize, executor, [&](Planner& planner) {
    PlanMul(planner, BinaryTensors::InPlace(planner, selfRef, other));
  });
}

FOOTHILL_DEFINE_LAUNCH(aclnnMul)
FOOTHILL_DEFINE_LAUNCH(aclnnInplaceMul)
#endif
