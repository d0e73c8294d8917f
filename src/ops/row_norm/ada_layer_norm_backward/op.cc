#include "aclnnop/aclnn_ada_layer_norm_backward.h"
#include "ops/row_norm/engine/backward.h"

using namespace foothill;

aclnnStatus aclnnAdaLayerNormBackwardGetWorkspaceSize(
    const aclTensor* gradOut, const aclTensor* input, const aclIntArray* normalizedShape,
    const aclTensor* rstd, const aclTensor* mean, const aclTensor* scale, const aclTensor* shift,
    const aclTensor* weightOptional, const aclTensor* biasOptional, const aclTensor* gradInputOut,
    const aclTensor* gradScaleOut, const aclTensor* gradShiftOut, const aclTensor* gradWeightOut,
    const aclTensor* gradBiasOut, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnAdaLayerNormBackward", workspaceSize, executor, [&](Planner& planner) {
    const RowNormBackwardTensors t{.dy = planner.Input("gradOut", gradOut),
                                   .x = planner.Input("input", input),
                                   .rstd = planner.Input("rstd", rstd),
                                   .mean = planner.Input("mean", mean),
                                   .weight = planner.OptionalInput("weightOptional", weightOptional),
                                   .bias = planner.OptionalInput("biasOptional", biasOptional),
                                   .scale = planner.Input("scale", scale),
                                   .dx = planner.OptionalOutput("gradInputOut", gradInputOut),
                                   .d_weight = planner.OptionalOutput("gradWeightOut", gradWeightOut),
                                   .d_bias = planner.OptionalOutput("gradBiasOut", gradBiasOut),
                                   .d_scale = planner.OptionalOutput("gradScaleOut", gradScaleOut),
                                   .d_shift = planner.OptionalOutput("gradShiftOut", gradShiftOut)};
    const Tensor unread_shift = planner.Input("shift", shift);
    const Dims normalized = Planner::IntArrayInput("normalizedShape", normalizedShape);

    RequireDType({t.dy, t.weight, t.bias}, FloatTypes{});
    RequireSameDType({t.x, t.mean, t.rstd, t.scale, unread_shift, t.dx, t.d_scale, t.d_shift}, t.dy);
    const Tensors affine = {t.weight, t.bias, t.d_weight, t.d_bias};
    for (const Tensor& model : affine) RequireSameDType(affine, model);
    RequireSameDTypeOrFloat32(affine, t.x);

    RequireRank({t.x, t.dy}, 2, kMaxRowNormRank);
    RequireRank({t.mean, t.rstd}, 0, kMaxRowNormRank);
    RequireNotEmpty({t.x});
    Require(normalized.size() == 1, "normalizedShape is ", normalized, ", but must have exactly one entry");
    const int64_t rows = RowShape::Trailing(t.x, normalized, "normalizedShape").rows();
    RequireSameShape({t.dy, t.dx}, t.x);
    RequireOnePer({t.mean, t.rstd}, t.x, rows, "rows");
    const RowShape shape = RowShape::Adaptive(t.x, {t.scale, unread_shift});
    RequireSameShape({t.d_scale}, t.scale);
    RequireSameShape({t.d_shift}, unread_shift);
    RequireShape(affine, normalized, "normalizedShape");
    PlanRowNormBackward(planner, shape, t);
  });
}

FOOTHILL_DEFINE_LAUNCH(aclnnAdaLayerNormBackward)
