#ifndef FOOTHILL_ACLNNOP_ACLNN_BATCH_NORM_REDUCE_H_
#define FOOTHILL_ACLNNOP_ACLNN_BATCH_NORM_REDUCE_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For each channel, the sum of x and the sum of its squares, both FLOAT32 [C].
 *
 * x is FLOAT32, FLOAT16 or BFLOAT16 of rank 2 or more. C is dimension 1, or the last with format NHWC or
 * NDHWC. */
aclnnStatus aclnnBatchNormReduceGetWorkspaceSize(const aclTensor* x, const aclTensor* sum,
                                                 const aclTensor* squareSum, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor);
aclnnStatus aclnnBatchNormReduce(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                 aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
