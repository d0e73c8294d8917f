#include "aclnnop/aclnn_layer_norm_backward.h"
#include "ops/row_norm/engine/backward.h"

using namespace foothill;

aclnnStatus aclnnLayerNormBackwardGetWorkspaceSize(
    const aclTensor* gradOut, const aclTensor* input, const aclIntArray* normalizedShape,
    const aclTensor* mean, const aclTensor* rstd, const aclTensor* weightOptional,
    const aclTensor* biasOptional, const aclBoolArray* outputMask, const aclTensor* gradInputOut,
    const aclTensor* gradWeightOut, const aclTensor* gradBiasOut, uint64_t* workspaceSize,
    aclOpExecutor** executor) {
  return PlanOperator("aclnnLayerNormBackward", workspaceSize, executor, [&](Planner& planner) {
    RowNormBackwardTensors t{.dy = planner.Input("gradOut", gradOut),
                             .x = planner.Input("input", input),
                             .rstd = planner.Input("rstd", rstd),
                             .mean = planner.Input("mean", mean),
                             .weight = planner.OptionalInput("weightOptional", weightOptional),
                             .bias = planner.OptionalInput("biasOptional", biasOptional),
                             .dx = planner.OptionalOutput("gradInputOut", gradInputOut),
                             .d_weight = planner.OptionalOutput("gradWeightOut", gradWeightOut),
                             .d_bias = planner.OptionalOutput("gradBiasOut", gradBiasOut)};
    const Dims normalized = Planner::IntArrayInput("normalizedShape", normalizedShape);
    Planner::ApplyMask("outputMask", outputMask, {&t.dx, &t.d_weight, &t.d_bias});
    PlanRowNormBackward(planner, RowShape::Trailing(t.x, normalized, "normalizedShape"), t);
  });
}

FOOTHILL_DEFINE_LAUNCH(aclnnLayerNormBackward)
