#ifndef FOOTHILL_ACLNNOP_ACLNN_DEQUANT_SWIGLU_QUANT_H_
#define FOOTHILL_ACLNNOP_ACLNN_DEQUANT_SWIGLU_QUANT_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Dequantises x, applies SwiGLU, and quantises each row to INT8. quantMode must be "dynamic", and quantOffset
 * null. */
aclnnStatus aclnnDequantSwigluQuantGetWorkspaceSize(const aclTensor* x, const aclTensor* weightScale,
                                                    const aclTensor* activationScale, const aclTensor* bias,
                                                    const aclTensor* quantScale, const aclTensor* quantOffset,
                                                    const aclTensor* groupIndex, bool activateLeft,
                                                    const char* quantMode, const aclTensor* y,
                                                    const aclTensor* scale, uint64_t* workspaceSize,
                                                    aclOpExecutor** executor);
aclnnStatus aclnnDequantSwigluQuant(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                    aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
