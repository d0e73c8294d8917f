#ifndef FOOTHILL_ACLNNOP_ACLNN_BATCH_NORM_REDUCE_BACKWARD_H_
#define FOOTHILL_ACLNNOP_ACLNN_BATCH_NORM_REDUCE_BACKWARD_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Per channel: inputG selects sumDy = sum(gradOut) and sumDyXmu = sum(gradOut * (input - mean)), weightG
 * selects gradWeight = sumDyXmu * invstd, and biasG selects gradBias = sumDy. weight and unselected outputs
 * may be null. */
aclnnStatus aclnnBatchNormReduceBackwardGetWorkspaceSize(
    const aclTensor* gradOut, const aclTensor* input, const aclTensor* mean, const aclTensor* invstd,
    const aclTensor* weight, bool inputG, bool weightG, bool biasG, const aclTensor* sumDy,
    const aclTensor* sumDyXmu, const aclTensor* gradWeight, const aclTensor* gradBias,
    uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnBatchNormReduceBackward(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                         aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
