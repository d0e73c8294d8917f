#include "aclnnop/aclnn_add_rms_norm.h"
#include "aclnnop/aclnn_gemma_rms_norm.h"
#include "aclnnop/aclnn_rms_norm.h"
#include "ops/row_norm/engine/forward.h"

using namespace foothill;

namespace {

void PlanRmsNorm(Planner& planner, const RowNormTensors& t, double epsilon) {
  RequireDType({t.rstd}, Types<float>{});
  PlanRowNorm(planner, RowShape::Trailing(t.x, t.weight.shape(), "gamma's shape"), t, Centering::kNone,
              epsilon);
}

struct GainPlan {
  Operand gains;
  int64_t count;
};

void AddOne(const GainPlan& plan, const Frame& frame) {
  auto* gains = frame.Get<float>(plan.gains);
  for (int64_t i = 0; i < plan.count; ++i) gains[i] += 1;
}

}  // namespace

aclnnStatus aclnnRmsNormGetWorkspaceSize(const aclTensor* x, const aclTensor* gamma, double epsilon,
                                         const aclTensor* yOut, const aclTensor* rstdOut,
                                         uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnRmsNorm", workspaceSize, executor, [&](Planner& planner) {
    const RowNormTensors t{.x = planner.Input("x", x),
                           .weight = planner.Input("gamma", gamma),
                           .out = planner.Output("yOut", yOut),
                           .rstd = planner.Output("rstdOut", rstdOut)};
    PlanRmsNorm(planner, t, epsilon);
  });
}

aclnnStatus aclnnAddRmsNormGetWorkspaceSize(const aclTensor* x1, const aclTensor* x2, const aclTensor* gamma,
                                            double epsilon, const aclTensor* yOut, const aclTensor* rstdOut,
                                            const aclTensor* xOut, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return PlanOperator("aclnnAddRmsNorm", workspaceSize, executor, [&](Planner& planner) {
    const RowNormTensors t{.x = planner.Input("x1", x1),
                           .addend = planner.Input("x2", x2),
                           .weight = planner.Input("gamma", gamma),
                           .out = planner.Output("yOut", yOut),
                           .sum = planner.Output("xOut", xOut),
                           .rstd = planner.Output("rstdOut", rstdOut)};
    RequireNotEmpty({t.x});
    PlanRmsNorm(planner, t, epsilon);
  });
}

aclnnStatus aclnnGemmaRmsNormGetWorkspaceSize(const aclTensor* x, const aclTensor* gamma, double epsilon,
                                              const aclTensor* yOut, const aclTensor* rstdOut,
                                              uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnGemmaRmsNorm", workspaceSize, executor, [&](Planner& planner) {
    const Tensor input = planner.Input("x", x);
    const Tensor given = planner.Input("gamma", gamma);
    RequireDType({input}, FloatTypes());
    RequireSameDTypeOrFloat32({given}, input);
    const Tensor gains = planner.Temporary("gamma", ACL_FLOAT, given.shape());
    planner.Copy(gains, given);
    planner.Run("add one", AddOne, {planner.AsDense(gains), gains.numel()});
    PlanRmsNorm(planner,
                {.x = input,
                 .weight = gains,
                 .out = planner.Output("yOut", yOut),
                 .rstd = planner.Output("rstdOut", rstdOut)},
                epsilon);
  });
}

FOOTHILL_DEFINE_LAUNCH(aclnnGemmaRmsNorm)
FOOTHILL_DEFINE_LAUNCH(aclnnRmsNorm)
FOOTHILL_DEFINE_LAUNCH(aclnnAddRmsNorm)
