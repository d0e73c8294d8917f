#include "aclnnop/aclnn_batch_norm_reduce.h"
#include "ops/batch_norm/batch_norm_reduce/plan.h"

using namespace foothill;

namespace {

void Reduce(const BatchNormReducePlan& plan, const Frame& frame) {
  const StoreMode mode = StoreModeFor(2 * plan.sums.grid.channels.total * sizeof(float));
  SumChannels(plan.sums, frame, [&](Range channels, const double* sum, const double* square_sum) {
    plan.sum.Write(frame, channels.begin, channels.size(), sum, mode);
    plan.square_sum.Write(frame, channels.begin, channels.size(), square_sum, mode);
  });
}

}  // namespace

aclnnStatus aclnnBatchNormReduceGetWorkspaceSize(const aclTensor* x, const aclTensor* sum,
                                                 const aclTensor* squareSum, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return PlanOperator("aclnnBatchNormReduce", workspaceSize, executor, [&](Planner& planner) {
    const Tensor input = planner.Input("x", x);
    const Tensor first = planner.Output("sum", sum);
    const Tensor second = planner.Output("squareSum", squareSum);

    const ChannelShape shape = ChannelShape::Of(input);
    RequireDType({first, second}, Types<float>{});
    shape.RequirePerChannel({first, second}, input);
    if (input.numel() == 0) return planner.Fill({first, second}, 0);
    planner.Run("channel_sums", Reduce,
                {ChannelSumsPlan::Book(planner, shape, planner.AsDense(input, shape.order)),
                 planner.AsStrip(first), planner.AsStrip(second)});
  });
}

FOOTHILL_DEFINE_LAUNCH(aclnnBatchNormReduce)
