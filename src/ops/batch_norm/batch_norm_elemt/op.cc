#include "aclnnop/aclnn_batch_norm_elemt.h"
#include "ops/batch_norm/engine/affine.h"

using namespace foothill;

namespace {

struct ElemtPlan {
  ChannelAffinePlan affine;
  Strip weight, bias, mean, invstd;
};

void Elemt(const ElemtPlan& plan, const Frame& frame) {
  ForEachChannelTile(frame, plan.affine.grid.channels.total, [&](ChannelValues& channels) {
    plan.affine.SetNormalization(channels, channels.Read(plan.mean), channels.Read(plan.invstd), plan.weight,
                                 plan.bias);
  });
  ApplyChannelAffine(plan.affine, frame);
}

}  // namespace

aclnnStatus aclnnBatchNormElemtGetWorkspaceSize(const aclTensor* input, const aclTensor* weight,
                                                const aclTensor* bias, const aclTensor* mean,
                                                const aclTensor* invstd, double /*eps*/,
                                                const aclTensor* output, uint64_t* workspaceSize,
                                                aclOpExecutor** executor) {
  return PlanOperator("aclnnBatchNormElemt", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("input", input);
    const Tensor weights = planner.OptionalInput("weight", weight);
    const Tensor biases = planner.OptionalInput("bias", bias);
    const Tensor means = planner.Input("mean", mean);
    const Tensor invstds = planner.Input("invstd", invstd);
    const Tensor out = planner.Output("output", output);

    const ChannelShape shape = ChannelShape::Of(x);
    RequireAlike({out}, x);
    shape.RequirePerChannel({weights, biases, means, invstds}, x);
    if (x.numel() == 0) return;

    planner.AllowInPlace(out, {x});
    const Operand dense_x = planner.AsDense(x, shape.order);
    planner.Run("channel_affine", Elemt,
                {ChannelAffinePlan::Book(planner, shape, planner.AsDense(out, shape.order), dense_x),
                 planner.AsStrip(weights), planner.AsStrip(biases), planner.AsStrip(means),
                 planner.AsStrip(invstds)});
  });
}

FOOTHILL_DEFINE_LAUNCH(aclnnBatchNormElemt)
