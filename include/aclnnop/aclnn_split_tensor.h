#ifndef FOOTHILL_ACLNNOP_ACLNN_SPLIT_TENSOR_H_
#define FOOTHILL_ACLNNOP_ACLNN_SPLIT_TENSOR_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Cuts self along dim into pieces of length splitSections; the last may be shorter. */
aclnnStatus aclnnSplitTensorGetWorkspaceSize(const aclTensor* self, uint64_t splitSections, int64_t dim,
                                             const aclTensorList* out, uint64_t* workspaceSize,
                                             aclOpExecutor** executor);
aclnnStatus aclnnSplitTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                             aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
