#ifndef FOOTHILL_ACLNNOP_ACLNN_ADA_LAYER_NORM_BACKWARD_H_
#define FOOTHILL_ACLNNOP_ACLNN_ADA_LAYER_NORM_BACKWARD_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The gradients of out = LayerNorm(input, weight, bias) * (1 + scale) + shift, over the last dimension.
 *
 * gradOut and input are [B..., S, H], scale and shift [B..., H] or [B..., 1, H], weight and bias [H]. rstd
 * and mean (in that order) hold one value per row and are used as given. Any output may be null. Tensors are
 * FLOAT32, FLOAT16 or BFLOAT16, all the same, except that weight, bias and their gradients may together be
 * FLOAT32. */
aclnnStatus aclnnAdaLayerNormBackwardGetWorkspaceSize(
    const aclTensor* gradOut, const aclTensor* input, const aclIntArray* normalizedShape,
    const aclTensor* rstd, const aclTensor* mean, const aclTensor* scale, const aclTensor* shift,
    const aclTensor* weightOptional, const aclTensor* biasOptional, FOOTHILL_OUTPUT* gradInputOut,
    FOOTHILL_OUTPUT* gradScaleOut, FOOTHILL_OUTPUT* gradShiftOut, FOOTHILL_OUTPUT* gradWeightOut,
    FOOTHILL_OUTPUT* gradBiasOut, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnAdaLayerNormBackward(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                      aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
