#include "aclnnop/aclnn_ada_layer_norm_backward.h"
#include "ops/row_norm/engine/backward.h"

using namespace foothill;

aclnnStatus aclnnAdaLayerNormBackwardGetWorkspaceSize(
    const aclTensor* gradOut, const aclTensor* input, const aclIntArray* normalizedShape,
    const aclTensor* rstd, const aclTensor* mean, const aclTensor* scale, const aclTensor* shift,
    const aclTensor* weightOptional, const aclTensor* biasOptional, FOOTHILL_OUTPUT* gradInputOut,
    FOOTHILL_OUTPUT* gradScaleOut, FOOTHILL_OUTPUT* gradShiftOut, FOOTHILL_OUTPUT* gradWeightOut,
    FOOTHILL_OUTPUT* gradBiasOut, uint64_t* workspaceSize, aclOpExecutor** executor) {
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

    const Tensors affine = {t.weight, t.bias, t.d_weight, t.d_bias};
    RequireDType({t.dy}, FloatTypes{});
    RequireDType(affine, FloatTypes{});
    RequireSameDType({t.x, t.mean, t.rstd, unread_shift}, t.dy);
    for (const Tensor& model : affine) RequireSameDType(affine, model);

    RequireRank({t.x, t.dy}, 2, kMaxRank);
    RequireNotEmpty({t.x});
    Require(normalized == Dims{t.x.size(-1)}, "normalizedShape is ", normalized, ", but must be [",
            t.x.size(-1), "], the last dimension of input");
    RequireSameShape({t.dy}, t.x);
    const RowShape shape = RowShape::Adaptive(t.x, {t.scale, unread_shift});
    RequireSameShape({t.d_scale}, t.scale);
    RequireSameShape({t.d_shift}, unread_shift);
    PlanRowNormBackward(planner, shape, t);
    InStrictMode([&] {
      Dims per_row = t.x.shape();
      per_row.back() = 1;
      RequireShape({t.mean, t.rstd}, per_row, "the rows of input");
      RequireNdFormat({t.dy, t.x, t.rstd, t.mean, t.scale, unread_shift, t.dx, t.d_scale, t.d_shift});
      RequireNdFormat(affine);
    });
  });
}

FOOTHILL_DEFINE_LAUNCH(aclnnAdaLayerNormBackward)
