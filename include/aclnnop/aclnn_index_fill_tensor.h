#ifndef FOOTHILL_ACLNNOP_ACLNN_INDEX_FILL_TENSOR_H_
#define FOOTHILL_ACLNNOP_ACLNN_INDEX_FILL_TENSOR_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out is self, with value in the slices along dim that index names. */
aclnnStatus aclnnIndexFillTensorGetWorkspaceSize(const aclTensor* self, int64_t dim, const aclIntArray* index,
                                                 const aclScalar* value, const aclTensor* out,
                                                 uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnIndexFillTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                 aclrtStream stream);

/* The same, with selfRef as out. */
aclnnStatus aclnnInplaceIndexFillTensorGetWorkspaceSize(const aclTensor* selfRef, int64_t dim,
                                                        const aclIntArray* index, const aclScalar* value,
                                                        uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnInplaceIndexFillTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                        aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
