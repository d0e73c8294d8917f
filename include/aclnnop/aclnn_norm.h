#ifndef FOOTHILL_ACLNNOP_ACLNN_NORM_H_
#define FOOTHILL_ACLNNOP_ACLNN_NORM_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The p-norm over dims, or over all if it is empty. p may be 0 or infinite. */
aclnnStatus aclnnNormGetWorkspaceSize(const aclTensor* self, const aclScalar* p, const aclIntArray* dims,
                                      bool keepDims, const aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor);
aclnnStatus aclnnNorm(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
