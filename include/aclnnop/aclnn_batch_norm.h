#ifndef FOOTHILL_ACLNNOP_ACLNN_BATCH_NORM_H_
#define FOOTHILL_ACLNNOP_ACLNN_BATCH_NORM_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* output = (input - mean) / sqrt(variance + eps) * weight + bias, per channel. weight and bias may be null.
 *
 * Training uses the batch's statistics, and updates the running ones unless they are null. Despite its name,
 * saveInvstd receives the biased variance. Evaluation uses the running statistics and ignores the two saved
 * tensors. */
aclnnStatus aclnnBatchNormGetWorkspaceSize(const aclTensor* input, const aclTensor* weight,
                                           const aclTensor* bias, const aclTensor* runningMean,
                                           const aclTensor* runningVar, bool training, double momentum,
                                           double eps, const aclTensor* output, const aclTensor* saveMean,
                                           const aclTensor* saveInvstd, uint64_t* workspaceSize,
                                           aclOpExecutor** executor);
aclnnStatus aclnnBatchNorm(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                           aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
