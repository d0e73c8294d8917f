#ifndef FOOTHILL_ACLNNOP_ACLNN_MOE_TOKEN_UNPERMUTE_GRAD_H_
#define FOOTHILL_ACLNNOP_ACLNN_MOE_TOKEN_UNPERMUTE_GRAD_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The gradients of aclnnMoeTokenUnpermute. If probs is null, permutedTokens and gradProbs are not used. */
aclnnStatus aclnnMoeTokenUnpermuteGradGetWorkspaceSize(const aclTensor* permutedTokens,
                                                       const aclTensor* gradUnpermutedTokens,
                                                       const aclTensor* sortedIndices, const aclTensor* probs,
                                                       bool paddedMode, const aclIntArray* restoreShape,
                                                       const aclTensor* gradPermutedTokens,
                                                       const aclTensor* gradProbs, uint64_t* workspaceSize,
                                                       aclOpExecutor** executor);
aclnnStatus aclnnMoeTokenUnpermuteGrad(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                       aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
