#ifndef FOOTHILL_ACLNNOP_ACLNN_BATCH_NORM_ELEMT_H_
#define FOOTHILL_ACLNNOP_ACLNN_BATCH_NORM_ELEMT_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* output = (input - mean) * invstd * weight + bias, per channel. weight and bias may be null; eps has no
 * effect. */
aclnnStatus aclnnBatchNormElemtGetWorkspaceSize(const aclTensor* input, const aclTensor* weight,
                                                const aclTensor* bias, const aclTensor* mean,
                                                const aclTensor* invstd, double eps, const aclTensor* output,
                                                uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnBatchNormElemt(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
