#ifndef FOOTHILL_ACLNNOP_ACLNN_MOE_TOKEN_UNPERMUTE_H_
#define FOOTHILL_ACLNNOP_ACLNN_MOE_TOKEN_UNPERMUTE_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The sum of each token's rows, weighted by probs. If that is null, each has one row. */
aclnnStatus aclnnMoeTokenUnpermuteGetWorkspaceSize(const aclTensor* permutedTokens,
                                                   const aclTensor* sortedIndices, const aclTensor* probs,
                                                   bool paddedMode, const aclIntArray* restoreShape,
                                                   const aclTensor* out, uint64_t* workspaceSize,
                                                   aclOpExecutor** executor);
aclnnStatus aclnnMoeTokenUnpermute(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                   aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
