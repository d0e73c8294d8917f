#ifndef FOOTHILL_ACLNNOP_ACLNN_COPY_H_
#define FOOTHILL_ACLNNOP_ACLNN_COPY_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Broadcasts src to selfRef's shape and converts it as aclnnCast does. */
aclnnStatus aclnnInplaceCopyGetWorkspaceSize(const aclTensor* selfRef, const aclTensor* src,
                                             uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnInplaceCopy(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                             aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
