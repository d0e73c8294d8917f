#include "aclnnop/aclnn_add.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/elementwise/add/op.cc"
#include <hwy/foreach_target.h>

#include "ops/elementwise/engine/map-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

void AddKernel(const ElementwiseRun& run) {
  Map<2>(NumberTypes{}, run, [](auto a, auto b, auto alpha) FOOTHILL_INLINE { return a + alpha * b; });
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
using namespace foothill;

namespace {

void PlanAdd(Planner& planner, const BinaryTensors& t, const aclScalar* alpha) {
  const aclDataType promoted = PromoteTypes(t.self, t.other);
  PlanElementwise(planner, FOOTHILL_DISPATCH(AddKernel), t.out, {t.self, t.other}, promoted,
                  ElementwiseScalar::For(promoted, "alpha", alpha));
}

}  // namespace

aclnnStatus aclnnAddGetWorkspaceSize(const aclTensor* self, const aclTensor* other, const aclScalar* alpha,
                                     const aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return PlanOperator("aclnnAdd", workspaceSize, executor, [&](Planner& planner) {
    PlanAdd(planner, BinaryTensors::OutOfPlace(planner, self, other, out), alpha);
  });
}

aclnnStatus aclnnInplaceAddGetWorkspaceSize(const aclTensor* selfRef, const aclTensor* other,
                                            const aclScalar* alpha, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return PlanOperator("aclnnInplaceAdd", workspaceSize, executor, [&](Planner& planner) {
    PlanAdd(planner, BinaryTensors::InPlace(planner, selfRef, other), alpha);
  });
}

FOOTHILL_DEFINE_LAUNCH(aclnnAdd)
FOOTHILL_DEFINE_LAUNCH(aclnnInplaceAdd)
#endif
