#ifndef FOOTHILL_ACLNNOP_ACLNN_GROUPED_MATMUL_H_
#define FOOTHILL_ACLNNOP_ACLNN_GROUPED_MATMUL_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* x @ weight + bias for each group of rows. groupList has the end of each, and is null if x has a tensor for
 * each. */
aclnnStatus aclnnGroupedMatmulGetWorkspaceSize(
    const aclTensorList* x, const aclTensorList* weight, const aclTensorList* bias,
    const aclTensorList* scale, const aclTensorList* offset, const aclTensorList* antiquantScale,
    const aclTensorList* antiquantOffset, const aclIntArray* groupList, int64_t splitItem,
    const aclTensorList* y, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnGroupedMatmul(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                               aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
