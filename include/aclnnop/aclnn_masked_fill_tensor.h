#ifndef FOOTHILL_ACLNNOP_ACLNN_MASKED_FILL_TENSOR_H_
#define FOOTHILL_ACLNNOP_ACLNN_MASKED_FILL_TENSOR_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Sets selfRef to the one element of value wherever mask, which broadcasts, is not zero. */
aclnnStatus aclnnInplaceMaskedFillTensorGetWorkspaceSize(const aclTensor* selfRef, const aclTensor* mask,
                                                         const aclTensor* value, uint64_t* workspaceSize,
                                                         aclOpExecutor** executor);
aclnnStatus aclnnInplaceMaskedFillTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                         aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
