#ifndef FOOTHILL_ACLNNOP_ACLNN_MOE_TOKEN_PERMUTE_GRAD_H_
#define FOOTHILL_ACLNNOP_ACLNN_MOE_TOKEN_PERMUTE_GRAD_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The gradient of aclnnMoeTokenPermute: the sum of each token's numTopk rows. */
aclnnStatus aclnnMoeTokenPermuteGradGetWorkspaceSize(const aclTensor* gradPermutedTokens,
                                                     const aclTensor* sortedIndices, int64_t numTopk,
                                                     bool paddedMode, const aclTensor* out,
                                                     uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnMoeTokenPermuteGrad(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                     aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
