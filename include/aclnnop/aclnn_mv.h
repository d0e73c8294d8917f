#ifndef FOOTHILL_ACLNNOP_ACLNN_MV_H_
#define FOOTHILL_ACLNNOP_ACLNN_MV_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* [M, K] times [K]. */
aclnnStatus aclnnMvGetWorkspaceSize(const aclTensor* self, const aclTensor* vec, const aclTensor* out,
                                    int8_t cubeMathType, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnMv(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
