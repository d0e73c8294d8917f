#ifndef FOOTHILL_ACLNNOP_ACLNN_ADA_LAYER_NORM_V2_H_
#define FOOTHILL_ACLNNOP_ACLNN_ADA_LAYER_NORM_V2_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* aclnnAdaLayerNorm that also gives each row's mean and 1 / sqrt(variance + epsilon), in x's type or FLOAT32.
 */
aclnnStatus aclnnAdaLayerNormV2GetWorkspaceSize(const aclTensor* x, const aclTensor* scale,
                                                const aclTensor* shift, const aclTensor* weightOptional,
                                                const aclTensor* biasOptional, double epsilon,
                                                const aclTensor* out, const aclTensor* meanOutOptional,
                                                const aclTensor* rstdOutOptional, uint64_t* workspaceSize,
                                                aclOpExecutor** executor);
aclnnStatus aclnnAdaLayerNormV2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
