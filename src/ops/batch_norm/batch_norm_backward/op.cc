#include "aclnnop/aclnn_batch_norm_backward.h"
#include "ops/batch_norm/engine/affine.h"
#include "ops/batch_norm/engine/sums.h"

using namespace foothill;

namespace {

struct BackwardPlan {
  std::optional<ChannelSumsPlan> sums;
  std::optional<ChannelAffinePlan> affine;
  Strip weight, mean, variance, d_weight, d_bias;
  bool training;
  double epsilon;
};

void Backward(const BackwardPlan& plan, const Frame& frame) {
  if (plan.sums) {
    SumChannels(*plan.sums, frame, [&](Range range, const double* sum_dy, const double* sum_dy_xmu) {
      ChannelValues channels(frame, range);
      const double* invstd = channels.InverseStd(channels.Read(plan.variance), plan.epsilon);
      channels.Write(plan.d_bias, sum_dy);
      channels.Write(plan.d_weight, channels.Make([&](int64_t i) { return sum_dy_xmu[i] * invstd[i]; }));
      if (!plan.affine || !plan.training) return;
      plan.affine->SetGradient(channels, channels.Read(plan.mean), invstd, plan.weight, sum_dy, sum_dy_xmu,
                               static_cast<double>(plan.affine->grid.per_channel()));
    });
  }
  if (!plan.affine) return;
  if (!plan.training) {
    // Running statistics are constants, so the gradient is dy scaled as the forward pass scales x.
    ForEachChannelTile(frame, plan.affine->grid.channels.total, [&](ChannelValues& channels) {
      const double* invstd = channels.InverseStd(channels.Read(plan.variance), plan.epsilon);
      plan.affine->SetNormalization(channels, channels.Read(Strip()), invstd, plan.weight, Strip());
    });
  }
  ApplyChannelAffine(*plan.affine, frame);
}

}  // namespace

aclnnStatus aclnnBatchNormBackwardGetWorkspaceSize(const aclTensor* gradOut, const aclTensor* input,
                                                   const aclTensor* weight, const aclTensor* runningMean,
                                                   const aclTensor* runningVar, const aclTensor* saveMean,
                                                   const aclTensor* saveInvstd, bool training, double eps,
                                                   const aclBoolArray* outputMask, const aclTensor* gradInput,
                                                   const aclTensor* gradWeight, const aclTensor* gradBias,
                                                   uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnBatchNormBackward", workspaceSize, executor, [&](Planner& planner) {
    const Tensor dy = planner.Input("gradOut", gradOut);
    const Tensor x = planner.Input("input", input);
    const Tensor weights = planner.OptionalInput("weight", weight);
    const Tensor mean =
        training ? planner.Input("saveMean", saveMean) : planner.Input("runningMean", runningMean);
    const Tensor variance =
        training ? planner.Input("saveInvstd", saveInvstd) : planner.Input("runningVar", runningVar);
    Tensor dx = planner.OptionalOutput("gradInput", gradInput);
    Tensor d_weight = planner.OptionalOutput("gradWeight", gradWeight);
    Tensor d_bias = planner.OptionalOutput("gradBias", gradBias);
    Planner::ApplyMask("outputMask", outputMask, {&dx, &d_weight, &d_bias});

    const ChannelShape shape = ChannelShape::Of(x);
    RequireAlike({dy, dx}, x);
    shape.RequirePerChannel({weights, mean, variance, d_weight, d_bias}, x);
    if (x.numel() == 0) return planner.Fill({d_weight, d_bias}, 0);

    planner.AllowInPlace(dx, {dy, x});
    BackwardPlan plan{.weight = planner.AsStrip(weights),
                      .mean = planner.AsStrip(mean),
                      .variance = planner.AsStrip(variance),
                      .d_weight = planner.AsStrip(d_weight),
                      .d_bias = planner.AsStrip(d_bias),
                      .training = training,
                      .epsilon = eps};
    const Operand dense_dy = planner.AsDense(dy, shape.order);
    if (d_weight || d_bias || (dx && training)) {
      plan.sums = ChannelSumsPlan::Book(planner, shape, planner.AsDense(x, shape.order), dense_dy, plan.mean);
    }
    if (dx) {
      const Operand out = planner.AsDense(dx, shape.order);
      plan.affine = training ? ChannelAffinePlan::Book(planner, shape, out, plan.sums->x, dense_dy)
                             : ChannelAffinePlan::Book(planner, shape, out, dense_dy);
    }
    planner.Run("batch_norm_backward", Backward, plan);
  });
}

FOOTHILL_DEFINE_LAUNCH(aclnnBatchNormBackward)
