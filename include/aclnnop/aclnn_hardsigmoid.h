#ifndef FOOTHILL_ACLNNOP_ACLNN_HARDSIGMOID_H_
#define FOOTHILL_ACLNNOP_ACLNN_HARDSIGMOID_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out = clamp(self + 3, 0, 6) / 6. */
aclnnStatus aclnnHardsigmoidGetWorkspaceSize(const aclTensor* self, const aclTensor* out,
                                             uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnHardsigmoid(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                             aclrtStream stream);

/* The same, with selfRef as out. */
aclnnStatus aclnnInplaceHardsigmoidGetWorkspaceSize(const aclTensor* selfRef, uint64_t* workspaceSize,
                                                    aclOpExecutor** executor);
aclnnStatus aclnnInplaceHardsigmoid(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                    aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
