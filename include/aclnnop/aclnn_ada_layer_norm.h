#ifndef FOOTHILL_ACLNNOP_ACLNN_ADA_LAYER_NORM_H_
#define FOOTHILL_ACLNNOP_ACLNN_ADA_LAYER_NORM_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out = LayerNorm(x, weight, bias) * (1 + scale) + shift, over the last dimension.
 *
 * x is FLOAT32, FLOAT16 or BFLOAT16 [B..., S, H]; scale and shift are [B..., H] or [B..., 1, H] of the same
 * type. weight and bias are [H], of that type or FLOAT32. */
aclnnStatus aclnnAdaLayerNormGetWorkspaceSize(const aclTensor* x, const aclTensor* scale,
                                              const aclTensor* shift, const aclTensor* weightOptional,
                                              const aclTensor* biasOptional, double epsilon,
                                              const aclTensor* out, uint64_t* workspaceSize,
                                              aclOpExecutor** executor);
aclnnStatus aclnnAdaLayerNorm(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                              aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
