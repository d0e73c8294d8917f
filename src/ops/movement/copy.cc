#include "aclnnop/aclnn_cast.h"
#include "aclnnop/aclnn_copy.h"
#include "plan/planner.h"

using namespace foothill;

namespace {

void PlanCopy(Planner& planner, const Tensor& to, const Tensor& from) {
  // Without a conversion, any type of whole bytes will do.
  if (to.dtype() != from.dtype() || ElementSize(to.dtype()) == 0) RequireDType({from, to}, RealTypes{});
  planner.AllowInPlace(to, {from});
  planner.Copy(to, from);
}

}  // namespace

aclnnStatus aclnnCastGetWorkspaceSize(const aclTensor* self, aclDataType dtype, const aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnCast", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor y = planner.Output("out", out);
    RequireDTypeAsSaid(y, dtype);
    RequireSameShape({y}, x);
    PlanCopy(planner, y, x);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnCast)

aclnnStatus aclnnInplaceCopyGetWorkspaceSize(const aclTensor* selfRef, const aclTensor* src,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnInplaceCopy", workspaceSize, executor, [&](Planner& planner) {
    const Tensor to = planner.Output("selfRef", selfRef);
    const Tensor from = planner.Input("src", src);
    RequireBroadcastsTo(from, to);
    PlanCopy(planner, to, from);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnInplaceCopy)
