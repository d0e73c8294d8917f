#include "aclnnop/aclnn_batch_norm_elemt_backward.h"
#include "ops/batch_norm/engine/affine.h"
#include "ops/batch_norm/engine/statistics.h"

using namespace foothill;

namespace {

struct ElemtBackwardPlan {
  ChannelAffinePlan affine;
  RankCounts::Plan counts;
  Strip mean, invstd, weight, sum_dy, sum_dy_xmu;
};

void ElemtBackward(const ElemtBackwardPlan& plan, const Frame& frame) {
  const double count = RankCounts(plan.counts, frame).total();
  Require(count > 0, "counter adds up to 0, but input is not empty");
  ForEachChannelTile(frame, plan.affine.grid.channels.total, [&](ChannelValues& channels) {
    plan.affine.SetGradient(channels, channels.Read(plan.mean), channels.Read(plan.invstd), plan.weight,
                            channels.Read(plan.sum_dy), channels.Read(plan.sum_dy_xmu), count);
  });
  ApplyChannelAffine(plan.affine, frame);
}

}  // namespace

aclnnStatus aclnnBatchNormElemtBackwardGetWorkspaceSize(const aclTensor* gradOut, const aclTensor* input,
                                                        const aclTensor* mean, const aclTensor* invstd,
                                                        const aclTensor* weight, const aclTensor* sumDy,
                                                        const aclTensor* sumDyXmu, const aclTensor* counter,
                                                        const aclTensor* gradInput, uint64_t* workspaceSize,
                                                        aclOpExecutor** executor) {
  return PlanOperator("aclnnBatchNormElemtBackward", workspaceSize, executor, [&](Planner& planner) {
    const Tensor dy = planner.Input("gradOut", gradOut);
    const Tensor x = planner.Input("input", input);
    const Tensor means = planner.Input("mean", mean);
    const Tensor invstds = planner.Input("invstd", invstd);
    const Tensor weights = planner.OptionalInput("weight", weight);
    const Tensor sum_dy = planner.Input("sumDy", sumDy);
    const Tensor sum_dy_xmu = planner.Input("sumDyXmu", sumDyXmu);
    const Tensor counts = planner.Input("counter", counter);
    const Tensor dx = planner.Output("gradInput", gradInput);

    const ChannelShape shape = ChannelShape::Of(x);
    RequireAlike({dy, dx}, x);
    shape.RequirePerChannel({means, invstds, weights, sum_dy, sum_dy_xmu}, x);
    if (x.numel() == 0) return;

    planner.AllowInPlace(dx, {dy, x});
    const Operand dense_x = planner.AsDense(x, shape.order);
    const Operand dense_dy = planner.AsDense(dy, shape.order);
    planner.Run("channel_affine_backward", ElemtBackward,
                {ChannelAffinePlan::Book(planner, shape, planner.AsDense(dx, shape.order), dense_x, dense_dy),
                 RankCounts::Plan(planner, counts), planner.AsStrip(means), planner.AsStrip(invstds),
                 planner.AsStrip(weights), planner.AsStrip(sum_dy), planner.AsStrip(sum_dy_xmu)});
  });
}

FOOTHILL_DEFINE_LAUNCH(aclnnBatchNormElemtBackward)
