#ifndef FOOTHILL_ACLNNOP_ACLNN_GROUP_NORM_H_
#define FOOTHILL_ACLNNOP_ACLNN_GROUP_NORM_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Normalises each of `group` runs of channels in each sample. gamma and beta, which may be null, have C
 * elements; meanOut and rstdOut have N * group. */
aclnnStatus aclnnGroupNormGetWorkspaceSize(const aclTensor* self, const aclTensor* gamma,
                                           const aclTensor* beta, int64_t N, int64_t C, int64_t HxW,
                                           int64_t group, double eps, const aclTensor* out,
                                           const aclTensor* meanOut, const aclTensor* rstdOut,
                                           uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnGroupNorm(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                           aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
