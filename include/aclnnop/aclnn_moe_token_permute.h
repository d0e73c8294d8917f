#ifndef FOOTHILL_ACLNNOP_ACLNN_MOE_TOKEN_PERMUTE_H_
#define FOOTHILL_ACLNNOP_ACLNN_MOE_TOKEN_PERMUTE_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A copy of each token for each of its experts, in the order of the experts. sortedIndices gets the row of
 * each copy. */
aclnnStatus aclnnMoeTokenPermuteGetWorkspaceSize(const aclTensor* tokens, const aclTensor* indices,
                                                 int64_t numOutTokens, bool paddedMode,
                                                 const aclTensor* permutedTokens,
                                                 const aclTensor* sortedIndices, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor);
aclnnStatus aclnnMoeTokenPermute(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                 aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
