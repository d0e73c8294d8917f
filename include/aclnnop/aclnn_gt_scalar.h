#ifndef FOOTHILL_ACLNNOP_ACLNN_GT_SCALAR_H_
#define FOOTHILL_ACLNNOP_ACLNN_GT_SCALAR_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out = 1 where self > other, else 0, in any real type. */
aclnnStatus aclnnGtScalarGetWorkspaceSize(const aclTensor* self, const aclScalar* other, const aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnGtScalar(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                          aclrtStream stream);

/* The same, with selfRef as out. */
aclnnStatus aclnnInplaceGtScalarGetWorkspaceSize(const aclTensor* selfRef, const aclScalar* other,
                                                 uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnInplaceGtScalar(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                 aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
