#ifndef FOOTHILL_ACLNNOP_ACLNN_RMS_NORM_H_
#define FOOTHILL_ACLNNOP_ACLNN_RMS_NORM_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* y = x * rstd * gamma with rstd = 1 / sqrt(mean(x * x) + epsilon), over the last dimensions, which gamma
 * spans.
 *
 * x and y are FLOAT32, FLOAT16 or BFLOAT16; gamma has that type or FLOAT32. rstd is FLOAT32, one value per
 * row. */
aclnnStatus aclnnRmsNormGetWorkspaceSize(const aclTensor* x, const aclTensor* gamma, double epsilon,
                                         const aclTensor* yOut, const aclTensor* rstdOut,
                                         uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnRmsNorm(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                         aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
