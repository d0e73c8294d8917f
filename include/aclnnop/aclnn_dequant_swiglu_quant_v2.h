#ifndef FOOTHILL_ACLNNOP_ACLNN_DEQUANT_SWIGLU_QUANT_V2_H_
#define FOOTHILL_ACLNNOP_ACLNN_DEQUANT_SWIGLU_QUANT_V2_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* As aclnnDequantSwigluQuant. swigluMode 1 and 2 are aclnnClippedSwiglu, on neighbours and on halves. */
aclnnStatus aclnnDequantSwigluQuantV2GetWorkspaceSize(
    const aclTensor* x, const aclTensor* weightScale, const aclTensor* activationScale, const aclTensor* bias,
    const aclTensor* quantScale, const aclTensor* quantOffset, const aclTensor* groupIndex, bool activateLeft,
    const char* quantMode, int64_t dstType, const char* roundMode, int64_t activateDim, int64_t swigluMode,
    double clampLimit, double gluAlpha, double gluBias, const aclTensor* y, const aclTensor* scale,
    uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnDequantSwigluQuantV2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                      aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
