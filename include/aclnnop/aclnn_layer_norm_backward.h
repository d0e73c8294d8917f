#ifndef FOOTHILL_ACLNNOP_ACLNN_LAYER_NORM_BACKWARD_H_
#define FOOTHILL_ACLNNOP_ACLNN_LAYER_NORM_BACKWARD_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The gradients of aclnnLayerNorm. outputMask has an entry for each output; one that is off may be null. */
aclnnStatus aclnnLayerNormBackwardGetWorkspaceSize(
    const aclTensor* gradOut, const aclTensor* input, const aclIntArray* normalizedShape,
    const aclTensor* mean, const aclTensor* rstd, const aclTensor* weightOptional,
    const aclTensor* biasOptional, const aclBoolArray* outputMask, const aclTensor* gradInputOut,
    const aclTensor* gradWeightOut, const aclTensor* gradBiasOut, uint64_t* workspaceSize,
    aclOpExecutor** executor);
aclnnStatus aclnnLayerNormBackward(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                   aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
