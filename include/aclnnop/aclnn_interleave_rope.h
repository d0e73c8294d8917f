#ifndef FOOTHILL_ACLNNOP_ACLNN_INTERLEAVE_ROPE_H_
#define FOOTHILL_ACLNNOP_ACLNN_INTERLEAVE_ROPE_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Moves the even elements of each head before the odd ones, and then rotates its halves. */
aclnnStatus aclnnInterleaveRopeGetWorkspaceSize(const aclTensor* x, const aclTensor* cos,
                                                const aclTensor* sin, const aclTensor* out,
                                                uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnInterleaveRope(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
