#ifndef FOOTHILL_ACLNNOP_ACLNN_FAST_GELU_H_
#define FOOTHILL_ACLNNOP_ACLNN_FAST_GELU_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* self * sigmoid(1.702 * self) */
aclnnStatus aclnnFastGeluGetWorkspaceSize(const aclTensor* self, const aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnFastGelu(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                          aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
