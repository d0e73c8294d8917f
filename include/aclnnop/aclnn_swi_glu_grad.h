#ifndef FOOTHILL_ACLNNOP_ACLNN_SWI_GLU_GRAD_H_
#define FOOTHILL_ACLNNOP_ACLNN_SWI_GLU_GRAD_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The gradient of aclnnSwiGlu for x. */
aclnnStatus aclnnSwiGluGradGetWorkspaceSize(const aclTensor* gradY, const aclTensor* x, int64_t dim,
                                            const aclTensor* out, uint64_t* workspaceSize,
                                            aclOpExecutor** executor);
aclnnStatus aclnnSwiGluGrad(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                            aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
