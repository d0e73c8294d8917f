#ifndef FOOTHILL_ACLNNOP_ACLNN_RMS_NORM_GRAD_H_
#define FOOTHILL_ACLNNOP_ACLNN_RMS_NORM_GRAD_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The gradients of aclnnRmsNorm. rstd and dgamma are FLOAT32. */
aclnnStatus aclnnRmsNormGradGetWorkspaceSize(const aclTensor* dy, const aclTensor* x, const aclTensor* rstd,
                                             const aclTensor* gamma, const aclTensor* dxOut,
                                             const aclTensor* dgammaOut, uint64_t* workspaceSize,
                                             aclOpExecutor** executor);
aclnnStatus aclnnRmsNormGrad(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                             aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
