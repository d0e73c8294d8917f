#ifndef FOOTHILL_ACLNNOP_ACLNN_BATCH_NORM_STATS_H_
#define FOOTHILL_ACLNNOP_ACLNN_BATCH_NORM_STATS_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For each channel, the mean and 1 / sqrt(biased variance + eps). */
aclnnStatus aclnnBatchNormStatsGetWorkspaceSize(const aclTensor* input, double eps, const aclTensor* mean,
                                                const aclTensor* invstd, uint64_t* workspaceSize,
                                                aclOpExecutor** executor);
aclnnStatus aclnnBatchNormStats(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
