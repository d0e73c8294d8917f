#include "aclnnop/aclnn_cast.h"
#include "aclnnop/aclnn_copy.h"
#include "ops/common/planner.h"

using namespace foothill;

namespace {

void PlanCopy(Planner& planner, const Tensor& to, const Tensor& from) {
  // Without a conversion, any type of whole bytes will do.
  if (to.dtype() != from.dtype() || ElementSize(to.dtype()) == 0) RequireDType({from, to}, RealTypes{});
  if (to.numel() == 0) return;
  planner.AllowInPlace(to, {from});
  const View source{planner.AsView(from).operand, from.layout().BroadcastTo(to.shape())};
  planner.Copy(planner.AsView(to), source);
}

}  // namespace

aclnnStatus aclnnCastGetWorkspaceSize(const aclTensor* self, aclDataType dtype, const aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnCast", workspaceSize, executor, [&](Planner& planner) {
    const Tensor from = planner.Input("self", self);
    const Tensor to = planner.Output("out", out);
    Require(to.dtype() == dtype, "out has dtype ", to.dtype(), ", but dtype says ", dtype);
    RequireSameShape({to}, from);
    PlanCopy(planner, to, from);
  });
}

aclnnStatus aclnnInplaceCopyGetWorkspaceSize(const aclTensor* selfRef, const aclTensor* src,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnInplaceCopy", workspaceSize, executor, [&](Planner& planner) {
    const Tensor to = planner.Output("selfRef", selfRef);
    const Tensor from = planner.Input("src", src);
    Require(BroadcastShapes(to.shape(), from.shape()) == to.shape(), "src has shape ", from.shape(),
            ", which does not broadcast to the ", to.shape(), " of selfRef");
    PlanCopy(planner, to, from);
  });
}

FOOTHILL_DEFINE_LAUNCH(aclnnCast)
FOOTHILL_DEFINE_LAUNCH(aclnnInplaceCopy)
