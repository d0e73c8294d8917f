#include "aclnnop/aclnn_ada_layer_norm.h"
#include "aclnnop/aclnn_ada_layer_norm_v2.h"
#include "ops/row_norm/engine/forward.h"

using namespace foothill;

namespace {

void PlanAdaLayerNorm(Planner& planner, const aclTensor* x, const aclTensor* scale, const aclTensor* shift,
                      const aclTensor* weight, const aclTensor* bias, double epsilon, const aclTensor* out,
                      const aclTensor* mean, const aclTensor* rstd) {
  const RowNormTensors t{.x = planner.Input("x", x),
                         .weight = planner.OptionalInput("weightOptional", weight),
                         .bias = planner.OptionalInput("biasOptional", bias),
                         .scale = planner.Input("scale", scale),
                         .shift = planner.Input("shift", shift),
                         .out = planner.Output("out", out),
                         .mean = planner.OptionalOutput("meanOutOptional", mean),
                         .rstd = planner.OptionalOutput("rstdOutOptional", rstd)};
  RequireSameDType({t.bias}, t.weight);
  PlanRowNorm(planner, RowShape::Adaptive(t.x, {t.scale, t.shift}), t, Centering::kSubtractMean, epsilon);
}

}  // namespace

aclnnStatus aclnnAdaLayerNormGetWorkspaceSize(const aclTensor* x, const aclTensor* scale,
                                              const aclTensor* shift, const aclTensor* weightOptional,
                                              const aclTensor* biasOptional, double epsilon,
                                              const aclTensor* out, uint64_t* workspaceSize,
                                              aclOpExecutor** executor) {
  return PlanOperator("aclnnAdaLayerNorm", workspaceSize, executor, [&](Planner& planner) {
    PlanAdaLayerNorm(planner, x, scale, shift, weightOptional, biasOptional, epsilon, out, nullptr, nullptr);
  });
}

aclnnStatus aclnnAdaLayerNormV2GetWorkspaceSize(const aclTensor* x, const aclTensor* scale,
                                                const aclTensor* shift, const aclTensor* weightOptional,
                                                const aclTensor* biasOptional, double epsilon,
                                                const aclTensor* out, const aclTensor* meanOutOptional,
                                                const aclTensor* rstdOutOptional, uint64_t* workspaceSize,
                                                aclOpExecutor** executor) {
  return PlanOperator("aclnnAdaLayerNormV2", workspaceSize, executor, [&](Planner& planner) {
    PlanAdaLayerNorm(planner, x, scale, shift, weightOptional, biasOptional, epsilon, out, meanOutOptional,
                     rstdOutOptional);
  });
}

FOOTHILL_DEFINE_LAUNCH(aclnnAdaLayerNorm)
FOOTHILL_DEFINE_LAUNCH(aclnnAdaLayerNormV2)
