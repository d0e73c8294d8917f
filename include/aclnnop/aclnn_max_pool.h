#ifndef FOOTHILL_ACLNNOP_ACLNN_MAX_POOL_H_
#define FOOTHILL_ACLNNOP_ACLNN_MAX_POOL_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The maximum of each window of NCHW planes. Four pads are top, left, bottom, right. autoPad must be 0. */
aclnnStatus aclnnMaxPoolGetWorkspaceSize(const aclTensor* self, const aclIntArray* kernelShape,
                                         const aclIntArray* strides, int64_t autoPad, const aclIntArray* pads,
                                         const aclIntArray* dilations, int64_t ceilMode, const aclTensor* out,
                                         uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnMaxPool(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                         aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
