#ifndef FOOTHILL_ACLNNOP_ACLNN_BATCH_NORM_BACKWARD_H_
#define FOOTHILL_ACLNNOP_ACLNN_BATCH_NORM_BACKWARD_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The gradients of aclnnBatchNorm. Training reads the saved tensors (saveInvstd is the variance), evaluation
 * the running ones. outputMask has an entry for each output; one that is off may be null. */
aclnnStatus aclnnBatchNormBackwardGetWorkspaceSize(const aclTensor* gradOut, const aclTensor* input,
                                                   const aclTensor* weight, const aclTensor* runningMean,
                                                   const aclTensor* runningVar, const aclTensor* saveMean,
                                                   const aclTensor* saveInvstd, bool training, double eps,
                                                   const aclBoolArray* outputMask, const aclTensor* gradInput,
                                                   const aclTensor* gradWeight, const aclTensor* gradBias,
                                                   uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnBatchNormBackward(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                   aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
