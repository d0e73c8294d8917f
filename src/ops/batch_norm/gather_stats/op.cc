#include "aclnnop/aclnn_batch_norm_gather_stats_with_counts.h"
#include "aclnnop/aclnn_sync_batch_norm_gather_stats.h"
#include "ops/batch_norm/engine/statistics.h"

using namespace foothill;

namespace {

// What each rank contributes per channel.
enum class Summary { kMeanAndInvstd, kSumAndSquareSum };

struct GatherTensors {
  Tensor first, second, running_mean, running_variance, counts, mean, invstd;
};

struct GatherPlan {
  Summary summary;
  int64_t channels;
  Strip first, second, mean, invstd;
  RankCounts::Plan counts;
  RunningStatistics running;
  double epsilon;
};

void Gather(const GatherPlan& plan, const Frame& frame) {
  const RankCounts counts(plan.counts, frame);
  const double total = counts.total();
  const bool from_sums = plan.summary == Summary::kSumAndSquareSum;
  ForEachChannelTile(frame, plan.channels, [&](ChannelValues& channels) {
    const auto zero = [](int64_t /*i*/) { return 0.0; };
    double* mean = channels.Make(zero);
    double* variance = channels.Make(zero);
    counts.ForEachRank(channels, plan.channels, plan.first, plan.second,
                       [&](double count, const double* first, const double* /*second*/) {
                         for (int64_t i = 0; i < channels.size(); ++i)
                           mean[i] += (from_sums ? first[i] : count * first[i]) / total;
                       });
    counts.ForEachRank(
        channels, plan.channels, plan.first, plan.second,
        [&](double count, const double* first, const double* second) {
          for (int64_t i = 0; i < channels.size(); ++i) {
            const double rank_mean = from_sums ? first[i] / count : first[i];
            const double rank_variance = from_sums ? second[i] / count - rank_mean * rank_mean
                                                   : 1 / (second[i] * second[i]) - plan.epsilon;
            variance[i] += count / total * (rank_variance + (rank_mean - mean[i]) * (rank_mean - mean[i]));
          }
        });
    // The ranks' rounding can leave a variance of zero slightly below it.
    for (int64_t i = 0; i < channels.size(); ++i) variance[i] = std::max(variance[i], 0.0);
    channels.Write(plan.mean, mean);
    channels.Write(plan.invstd, channels.InverseStd(variance, plan.epsilon));
    if (total > 0) plan.running.Update(channels, mean, variance, from_sums ? 1 : BesselFactor(total));
  });
}

void PlanGather(Planner& planner, const GatherTensors& t, Summary summary, double momentum, double epsilon) {
  const Tensors per_channel = {t.running_mean, t.running_variance, t.mean, t.invstd};
  RequireDType({t.first, t.second}, FloatTypes{});
  RequireDType(per_channel, FloatTypes{});
  RequireRank({t.first}, 2, 2);
  RequireSameShape({t.second}, t.first);
  RequireOnePer({t.counts}, t.first, t.first.size(0), "rows");
  RequireRank(per_channel, 1, 1);
  RequireOnePer(per_channel, t.first, t.first.size(1), "columns");
  planner.Run("gather_stats", Gather,
              {summary, t.first.size(1), planner.AsStrip(t.first), planner.AsStrip(t.second),
               planner.AsStrip(t.mean), planner.AsStrip(t.invstd), RankCounts::Plan(planner, t.counts),
               RunningStatistics(planner, t.running_mean, t.running_variance, momentum), epsilon});
}

}  // namespace

aclnnStatus aclnnBatchNormGatherStatsWithCountsGetWorkspaceSize(
    const aclTensor* input, const aclTensor* mean, const aclTensor* invstd, const aclTensor* runningMean,
    const aclTensor* runningVar, double momentum, double eps, const aclTensor* counts,
    const aclTensor* meanAll, const aclTensor* invstdAll, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnBatchNormGatherStatsWithCounts", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("input", input);
    const GatherTensors t{planner.Input("mean", mean),
                          planner.Input("invstd", invstd),
                          planner.OptionalOutput("runningMean", runningMean),
                          planner.OptionalOutput("runningVar", runningVar),
                          planner.Input("counts", counts),
                          planner.Output("meanAll", meanAll),
                          planner.Output("invstdAll", invstdAll)};
    RequireOnePer({t.mean}, x, ChannelShape::Of(x).channels, "channels");
    PlanGather(planner, t, Summary::kMeanAndInvstd, momentum, eps);
  });
}

aclnnStatus aclnnSyncBatchNormGatherStatsGetWorkspaceSize(
    const aclTensor* totalSum, const aclTensor* totalSquareSum, const aclTensor* sampleCount,
    const aclTensor* runningMean, const aclTensor* runningVar, float momentum, float eps,
    const aclTensor* batchMean, const aclTensor* batchInvstd, uint64_t* workspaceSize,
    aclOpExecutor** executor) {
  return PlanOperator("aclnnSyncBatchNormGatherStats", workspaceSize, executor, [&](Planner& planner) {
    const GatherTensors t{planner.Input("totalSum", totalSum),
                          planner.Input("totalSquareSum", totalSquareSum),
                          planner.OptionalOutput("runningMean", runningMean),
                          planner.OptionalOutput("runningVar", runningVar),
                          planner.Input("sampleCount", sampleCount),
                          planner.Output("batchMean", batchMean),
                          planner.Output("batchInvstd", batchInvstd)};
    PlanGather(planner, t, Summary::kSumAndSquareSum, momentum, eps);
  });
}

FOOTHILL_DEFINE_LAUNCH(aclnnBatchNormGatherStatsWithCounts)
FOOTHILL_DEFINE_LAUNCH(aclnnSyncBatchNormGatherStats)
