#ifndef FOOTHILL_ACLNNOP_ACLNN_SCATTER_ND_UPDATE_H_
#define FOOTHILL_ACLNNOP_ACLNN_SCATTER_ND_UPDATE_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each row of indices addresses a slice of varRef, which takes the matching slice of updates. */
aclnnStatus aclnnScatterNdUpdateGetWorkspaceSize(const aclTensor* varRef, const aclTensor* indices,
                                                 const aclTensor* updates, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor);
aclnnStatus aclnnScatterNdUpdate(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                 aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
