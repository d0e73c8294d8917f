#ifndef FOOTHILL_ACLNNOP_ACLNN_CLIPPED_SWIGLU_H_
#define FOOTHILL_ACLNNOP_ACLNN_CLIPPED_SWIGLU_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* a * sigmoid(alpha * a) * (b + bias), with a at most limit, and b within it. They are neighbours along dim,
 * or its halves. */
aclnnStatus aclnnClippedSwigluGetWorkspaceSize(const aclTensor* x, const aclTensor* groupIndex, int64_t dim,
                                               double alpha, double limit, double bias, bool interleaved,
                                               const aclTensor* out, uint64_t* workspaceSize,
                                               aclOpExecutor** executor);
aclnnStatus aclnnClippedSwiglu(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                               aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
