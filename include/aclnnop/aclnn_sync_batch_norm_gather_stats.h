#ifndef FOOTHILL_ACLNNOP_ACLNN_SYNC_BATCH_NORM_GATHER_STATS_H_
#define FOOTHILL_ACLNNOP_ACLNN_SYNC_BATCH_NORM_GATHER_STATS_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Merges the [R, C] results of aclnnBatchNormReduce on R ranks, which saw sampleCount[r] values per channel.
 * The running statistics may be null; the running variance is biased. */
aclnnStatus aclnnSyncBatchNormGatherStatsGetWorkspaceSize(
    const aclTensor* totalSum, const aclTensor* totalSquareSum, const aclTensor* sampleCount,
    const aclTensor* runningMean, const aclTensor* runningVar, float momentum, float eps,
    const aclTensor* batchMean, const aclTensor* batchInvstd, uint64_t* workspaceSize,
    aclOpExecutor** executor);
aclnnStatus aclnnSyncBatchNormGatherStats(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                          aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
