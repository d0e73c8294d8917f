#include "aclnnop/aclnn_rms_norm_grad.h"
#include "ops/row_norm/engine/backward.h"

using namespace foothill;

aclnnStatus aclnnRmsNormGradGetWorkspaceSize(const aclTensor* dy, const aclTensor* x, const aclTensor* rstd,
                                             const aclTensor* gamma, const aclTensor* dxOut,
                                             const aclTensor* dgammaOut, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return PlanOperator("aclnnRmsNormGrad", workspaceSize, executor, [&](Planner& planner) {
    const RowNormBackwardTensors t{.dy = planner.Input("dy", dy),
                                   .x = planner.Input("x", x),
                                   .rstd = planner.Input("rstd", rstd),
                                   .weight = planner.Input("gamma", gamma),
                                   .dx = planner.Output("dxOut", dxOut),
                                   .d_weight = planner.Output("dgammaOut", dgammaOut)};
    RequireDType({t.rstd, t.d_weight}, Types<float>{});
    PlanRowNormBackward(planner, RowShape::Trailing(t.x, t.weight.shape(), "gamma's shape"), t);
  });
}

FOOTHILL_DEFINE_LAUNCH(aclnnRmsNormGrad)
