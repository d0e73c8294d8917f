#ifndef FOOTHILL_ACLNNOP_ACLNN_CAT_H_
#define FOOTHILL_ACLNNOP_ACLNN_CAT_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Joins the tensors along dim. */
aclnnStatus aclnnCatGetWorkspaceSize(const aclTensorList* tensors, int64_t dim, const aclTensor* out,
                                     uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnCat(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
