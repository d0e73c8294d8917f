#include "aclnnop/aclnn_batch_norm_stats.h"
#include "ops/batch_norm/engine/statistics.h"

using namespace foothill;

namespace {

struct StatsPlan {
  MomentsPlan moments;
  Strip mean, invstd;
  double epsilon;
};

void Stats(const StatsPlan& plan, const Frame& frame) {
  ComputeMoments(plan.moments, frame,
                 [&](ChannelValues& channels, const double* mean, const double* variance) {
                   channels.Write(plan.mean, mean);
                   channels.Write(plan.invstd, channels.InverseStd(variance, plan.epsilon));
                 });
}

}  // namespace

aclnnStatus aclnnBatchNormStatsGetWorkspaceSize(const aclTensor* input, double eps, const aclTensor* mean,
                                                const aclTensor* invstd, uint64_t* workspaceSize,
                                                aclOpExecutor** executor) {
  return PlanOperator("aclnnBatchNormStats", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("input", input);
    const Tensor means = planner.Output("mean", mean);
    const Tensor invstds = planner.Output("invstd", invstd);

    const ChannelShape shape = ChannelShape::Of(x);
    shape.RequirePerChannel({means, invstds}, x);
    if (x.numel() == 0) {
      planner.Fill({means}, 0);
      planner.Fill({invstds}, 1 / std::sqrt(eps));
      return;
    }
    planner.Run("channel_moments", Stats,
                {MomentsPlan::Book(planner, shape, planner.AsDense(x, shape.order)), planner.AsStrip(means),
                 planner.AsStrip(invstds), eps});
  });
}

FOOTHILL_DEFINE_LAUNCH(aclnnBatchNormStats)
