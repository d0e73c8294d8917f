#include "aclnnop/aclnn_batch_norm.h"
#include "ops/batch_norm/engine/affine.h"
#include "ops/batch_norm/engine/statistics.h"

using namespace foothill;

namespace {

struct TrainingPlan {
  MomentsPlan moments;
  ChannelAffinePlan affine;
  RunningStatistics running;
  Strip weight, bias, saved_mean, saved_variance;
  double epsilon;
};

void Train(const TrainingPlan& plan, const Frame& frame) {
  const double bessel = BesselFactor(static_cast<double>(plan.affine.grid.per_channel()));
  ComputeMoments(plan.moments, frame,
                 [&](ChannelValues& channels, const double* mean, const double* variance) {
                   channels.Write(plan.saved_mean, mean);
                   channels.Write(plan.saved_variance, variance);
                   plan.running.Update(channels, mean, variance, bessel);
                   plan.affine.SetNormalization(channels, mean, channels.InverseStd(variance, plan.epsilon),
                                                plan.weight, plan.bias);
                 });
  ApplyChannelAffine(plan.affine, frame);
}

struct EvaluationPlan {
  ChannelAffinePlan affine;
  Strip weight, bias, mean, variance;
  double epsilon;
};

void Evaluate(const EvaluationPlan& plan, const Frame& frame) {
  ForEachChannelTile(frame, plan.affine.grid.channels.total, [&](ChannelValues& channels) {
    const double* invstd = channels.InverseStd(channels.Read(plan.variance), plan.epsilon);
    plan.affine.SetNormalization(channels, channels.Read(plan.mean), invstd, plan.weight, plan.bias);
  });
  ApplyChannelAffine(plan.affine, frame);
}

}  // namespace

aclnnStatus aclnnBatchNormGetWorkspaceSize(const aclTensor* input, const aclTensor* weight,
                                           const aclTensor* bias, const aclTensor* runningMean,
                                           const aclTensor* runningVar, bool training, double momentum,
                                           double eps, const aclTensor* output, const aclTensor* saveMean,
                                           const aclTensor* saveInvstd, uint64_t* workspaceSize,
                                           aclOpExecutor** executor) {
  return PlanOperator("aclnnBatchNorm", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("input", input);
    const Tensor weights = planner.OptionalInput("weight", weight);
    const Tensor biases = planner.OptionalInput("bias", bias);
    const Tensor mean = training ? planner.OptionalOutput("runningMean", runningMean)
                                 : planner.Input("runningMean", runningMean);
    const Tensor variance =
        training ? planner.OptionalOutput("runningVar", runningVar) : planner.Input("runningVar", runningVar);
    const Tensor out = planner.Output("output", output);
    const Tensor saved_mean = training ? planner.Output("saveMean", saveMean) : Tensor();
    const Tensor saved_variance = training ? planner.Output("saveInvstd", saveInvstd) : Tensor();

    const ChannelShape shape = ChannelShape::Of(x);
    RequireAlike({out}, x);
    shape.RequirePerChannel({weights, biases, mean, variance, saved_mean, saved_variance}, x);
    if (x.numel() == 0) return planner.Fill({saved_mean, saved_variance}, 0);

    planner.AllowInPlace(out, {x});
    const Operand dense_x = planner.AsDense(x, shape.order);
    const auto affine = ChannelAffinePlan::Book(planner, shape, planner.AsDense(out, shape.order), dense_x);
    if (training) {
      planner.Run(
          "batch_norm_training", Train,
          {MomentsPlan::Book(planner, shape, dense_x), affine,
           RunningStatistics(planner, mean, variance, momentum), planner.AsStrip(weights),
           planner.AsStrip(biases), planner.AsStrip(saved_mean), planner.AsStrip(saved_variance), eps});
    } else {
      planner.Run("batch_norm_evaluation", Evaluate,
                  {affine, planner.AsStrip(weights), planner.AsStrip(biases), planner.AsStrip(mean),
                   planner.AsStrip(variance), eps});
    }
  });
}

FOOTHILL_DEFINE_LAUNCH(aclnnBatchNorm)
