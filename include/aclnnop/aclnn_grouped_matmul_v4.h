#ifndef FOOTHILL_ACLNNOP_ACLNN_GROUPED_MATMUL_V4_H_
#define FOOTHILL_ACLNNOP_ACLNN_GROUPED_MATMUL_V4_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* As aclnnGroupedMatmul, with groupList on the device. The groups divide nothing (groupType -1), the rows (0)
 * or the inner dimension (2). The activation's arguments must be null or empty. */
aclnnStatus aclnnGroupedMatmulV4GetWorkspaceSize(
    const aclTensorList* x, const aclTensorList* weight, const aclTensorList* bias,
    const aclTensorList* scale, const aclTensorList* offset, const aclTensorList* antiquantScale,
    const aclTensorList* antiquantOffset, const aclTensorList* perTokenScale, const aclTensor* groupList,
    const aclTensorList* activationInput, const aclTensorList* activationQuantScale,
    const aclTensorList* activationQuantOffset, int64_t splitItem, int64_t groupType, int64_t groupListType,
    int64_t actType, const aclTensorList* y, const aclTensorList* activationFeatureOut,
    const aclTensorList* dynQuantScaleOut, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnGroupedMatmulV4(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                 aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
