#ifndef FOOTHILL_ACLNNOP_ACLNN_ROPE_WITH_SIN_COS_CACHE_H_
#define FOOTHILL_ACLNNOP_ACLNN_ROPE_WITH_SIN_COS_CACHE_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Rotates each head by the angles in the row of cosSinCache that its position picks. mropeSection may be
 * null. */
aclnnStatus aclnnRopeWithSinCosCacheGetWorkspaceSize(const aclTensor* positions, const aclTensor* query,
                                                     const aclTensor* key, const aclTensor* cosSinCache,
                                                     const aclIntArray* mropeSection, int64_t headSize,
                                                     bool isNeoxStyle, const aclTensor* queryOut,
                                                     const aclTensor* keyOut, uint64_t* workspaceSize,
                                                     aclOpExecutor** executor);
aclnnStatus aclnnRopeWithSinCosCache(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                     aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
