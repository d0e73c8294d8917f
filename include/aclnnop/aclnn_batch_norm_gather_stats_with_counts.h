#ifndef FOOTHILL_ACLNNOP_ACLNN_BATCH_NORM_GATHER_STATS_WITH_COUNTS_H_
#define FOOTHILL_ACLNNOP_ACLNN_BATCH_NORM_GATHER_STATS_WITH_COUNTS_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Merges the [R, C] results of aclnnBatchNormStats on R ranks, which saw counts[r] values per channel. input
 * only supplies C. The running statistics may be null; the running variance is unbiased. */
aclnnStatus aclnnBatchNormGatherStatsWithCountsGetWorkspaceSize(
    const aclTensor* input, const aclTensor* mean, const aclTensor* invstd, const aclTensor* runningMean,
    const aclTensor* runningVar, double momentum, double eps, const aclTensor* counts,
    const aclTensor* meanAll, const aclTensor* invstdAll, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnBatchNormGatherStatsWithCounts(void* workspace, uint64_t workspaceSize,
                                                aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
