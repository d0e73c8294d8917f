#ifndef FOOTHILL_ACLNNOP_ACLNN_RESIZE_H_
#define FOOTHILL_ACLNNOP_ACLNN_RESIZE_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Resizes NCHW planes. scales has an entry for each dimension, and mode is "nearest" or "bilinear". */
aclnnStatus aclnnResizeGetWorkspaceSize(const aclTensor* self, const aclFloatArray* scales, const char* mode,
                                        const aclTensor* out, uint64_t* workspaceSize,
                                        aclOpExecutor** executor);
aclnnStatus aclnnResize(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
