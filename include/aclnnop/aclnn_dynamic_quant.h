#ifndef FOOTHILL_ACLNNOP_ACLNN_DYNAMIC_QUANT_H_
#define FOOTHILL_ACLNNOP_ACLNN_DYNAMIC_QUANT_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For each row of v = x * smoothScales: scale = max|v| / 127 and y = round(v / scale).
 *
 * x is FLOAT32, FLOAT16 or BFLOAT16 of rank 2 or more, smoothScales [H] of the same type, y INT8 and scale
 * FLOAT32. */
aclnnStatus aclnnDynamicQuantGetWorkspaceSize(const aclTensor* x, const aclTensor* smoothScalesOptional,
                                              const aclTensor* yOut, const aclTensor* scaleOut,
                                              uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnDynamicQuant(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                              aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
