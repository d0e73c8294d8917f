#ifndef FOOTHILL_ACLNNOP_ACLNN_GEMMA_RMS_NORM_H_
#define FOOTHILL_ACLNNOP_ACLNN_GEMMA_RMS_NORM_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* aclnnRmsNorm with 1 + gamma in place of gamma. */
aclnnStatus aclnnGemmaRmsNormGetWorkspaceSize(const aclTensor* x, const aclTensor* gamma, double epsilon,
                                              const aclTensor* yOut, const aclTensor* rstdOut,
                                              uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnGemmaRmsNorm(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                              aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
