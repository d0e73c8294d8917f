#include "aclnnop/aclnn_batch_norm_reduce_backward.h"
#include "ops/batch_norm/engine/channel_values.h"
#include "ops/batch_norm/engine/sums.h"

using namespace foothill;

namespace {

struct ReduceBackwardPlan {
  ChannelSumsPlan sums;
  Strip invstd, sum_dy, sum_dy_xmu, d_weight, d_bias;
};

void ReduceBackward(const ReduceBackwardPlan& plan, const Frame& frame) {
  SumChannels(plan.sums, frame, [&](Range range, const double* sum_dy, const double* sum_dy_xmu) {
    ChannelValues channels(frame, range);
    const double* invstd = channels.Read(plan.invstd);
    channels.Write(plan.sum_dy, sum_dy);
    channels.Write(plan.sum_dy_xmu, sum_dy_xmu);
    channels.Write(plan.d_weight, channels.Make([&](int64_t i) { return sum_dy_xmu[i] * invstd[i]; }));
    channels.Write(plan.d_bias, sum_dy);
  });
}

}  // namespace

aclnnStatus aclnnBatchNormReduceBackwardGetWorkspaceSize(
    const aclTensor* gradOut, const aclTensor* input, const aclTensor* mean, const aclTensor* invstd,
    const aclTensor* weight, bool inputG, bool weightG, bool biasG, const aclTensor* sumDy,
    const aclTensor* sumDyXmu, const aclTensor* gradWeight, const aclTensor* gradBias,
    uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnBatchNormReduceBackward", workspaceSize, executor, [&](Planner& planner) {
    const Tensor dy = planner.Input("gradOut", gradOut);
    const Tensor x = planner.Input("input", input);
    const Tensor means = planner.Input("mean", mean);
    const Tensor invstds = planner.Input("invstd", invstd);
    const Tensor unread_weight = planner.OptionalInput("weight", weight);
    const Tensor sum_dy = inputG ? planner.Output("sumDy", sumDy) : Tensor();
    const Tensor sum_dy_xmu = inputG ? planner.Output("sumDyXmu", sumDyXmu) : Tensor();
    const Tensor d_weight = weightG ? planner.Output("gradWeight", gradWeight) : Tensor();
    const Tensor d_bias = biasG ? planner.Output("gradBias", gradBias) : Tensor();

    const ChannelShape shape = ChannelShape::Of(x);
    RequireAlike({dy}, x);
    shape.RequirePerChannel({means, invstds, unread_weight, sum_dy, sum_dy_xmu, d_weight, d_bias}, x);
    if (x.numel() == 0) return planner.Fill({sum_dy, sum_dy_xmu, d_weight, d_bias}, 0);

    const Operand dense_x = planner.AsDense(x, shape.order);
    const Operand dense_dy = planner.AsDense(dy, shape.order);
    planner.Run("channel_gradient_sums", ReduceBackward,
                {ChannelSumsPlan::Book(planner, shape, dense_x, dense_dy, planner.AsStrip(means)),
                 planner.AsStrip(invstds), planner.AsStrip(sum_dy), planner.AsStrip(sum_dy_xmu),
                 planner.AsStrip(d_weight), planner.AsStrip(d_bias)});
  });
}

FOOTHILL_DEFINE_LAUNCH(aclnnBatchNormReduceBackward)
