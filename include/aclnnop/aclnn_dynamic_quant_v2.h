#ifndef FOOTHILL_ACLNNOP_ACLNN_DYNAMIC_QUANT_V2_H_
#define FOOTHILL_ACLNNOP_ACLNN_DYNAMIC_QUANT_V2_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* aclnnDynamicQuant with two additions. With offsetOut: scale = (max - min) / 255, offset = 127 - max / scale
 * and y = round(v / scale + offset). With groupIndex (INT32 [E], each group's end row), smoothScales is [E,
 * H]. dstType must be ACL_INT8. */
aclnnStatus aclnnDynamicQuantV2GetWorkspaceSize(const aclTensor* x, const aclTensor* smoothScalesOptional,
                                                const aclTensor* groupIndexOptional, int64_t dstType,
                                                const aclTensor* yOut, const aclTensor* scaleOut,
                                                const aclTensor* offsetOut, uint64_t* workspaceSize,
                                                aclOpExecutor** executor);
aclnnStatus aclnnDynamicQuantV2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
