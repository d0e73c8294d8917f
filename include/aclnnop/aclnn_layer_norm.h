#ifndef FOOTHILL_ACLNNOP_ACLNN_LAYER_NORM_H_
#define FOOTHILL_ACLNNOP_ACLNN_LAYER_NORM_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out = (input - mean) * rstd * weight + bias, over the last dimensions, which equal normalizedShape.
 *
 * input and out are FLOAT32, FLOAT16 or BFLOAT16; the other tensors have that type or FLOAT32. */
aclnnStatus aclnnLayerNormGetWorkspaceSize(const aclTensor* input, const aclIntArray* normalizedShape,
                                           const aclTensor* weightOptional, const aclTensor* biasOptional,
                                           double eps, const aclTensor* out, const aclTensor* meanOutOptional,
                                           const aclTensor* rstdOutOptional, uint64_t* workspaceSize,
                                           aclOpExecutor** executor);
aclnnStatus aclnnLayerNorm(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                           aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
