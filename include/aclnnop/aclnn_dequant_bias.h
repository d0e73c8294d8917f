#ifndef FOOTHILL_ACLNNOP_ACLNN_DEQUANT_BIAS_H_
#define FOOTHILL_ACLNNOP_ACLNN_DEQUANT_BIAS_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out = (x + bias) * weightScale * activateScale for an INT32 bias; a float bias is added after scaling.
 *
 * x is INT32 [M, N] with M at most 25000, weightScale and bias are [N], activateScale is FLOAT32 [M], and all
 * are contiguous. A FLOAT32 weightScale goes with outputDtype ACL_FLOAT16, a BFLOAT16 one with ACL_BF16. */
aclnnStatus aclnnDequantBiasGetWorkspaceSize(const aclTensor* x, const aclTensor* weightScale,
                                             const aclTensor* activateScaleOptional,
                                             const aclTensor* biasOptional, int64_t outputDtype,
                                             const aclTensor* out, uint64_t* workspaceSize,
                                             aclOpExecutor** executor);
aclnnStatus aclnnDequantBias(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                             aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
