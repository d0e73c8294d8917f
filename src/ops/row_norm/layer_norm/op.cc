#include "aclnnop/aclnn_layer_norm.h"
#include "ops/row_norm/engine/forward.h"

using namespace foothill;

aclnnStatus aclnnLayerNormGetWorkspaceSize(const aclTensor* input, const aclIntArray* normalizedShape,
                                           const aclTensor* weightOptional, const aclTensor* biasOptional,
                                           double eps, const aclTensor* out, const aclTensor* meanOutOptional,
                                           const aclTensor* rstdOutOptional, uint64_t* workspaceSize,
                                           aclOpExecutor** executor) {
  return PlanOperator("aclnnLayerNorm", workspaceSize, executor, [&](Planner& planner) {
    const RowNormTensors t{.x = planner.Input("input", input),
                           .weight = planner.OptionalInput("weightOptional", weightOptional),
                           .bias = planner.OptionalInput("biasOptional", biasOptional),
                           .out = planner.Output("out", out),
                           .mean = planner.OptionalOutput("meanOutOptional", meanOutOptional),
                           .rstd = planner.OptionalOutput("rstdOutOptional", rstdOutOptional)};
    const Dims normalized = Planner::IntArrayInput("normalizedShape", normalizedShape);
    PlanRowNorm(planner, RowShape::Trailing(t.x, normalized, "normalizedShape"), t, Centering::kSubtractMean,
                eps);
  });
}

FOOTHILL_DEFINE_LAUNCH(aclnnLayerNorm)
