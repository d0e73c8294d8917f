#ifndef FOOTHILL_ACLNNOP_ACLNN_ROPE_WITH_SIN_COS_CACHE_V2_H_
#define FOOTHILL_ACLNNOP_ACLNN_ROPE_WITH_SIN_COS_CACHE_V2_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* As aclnnRopeWithSinCosCache. With cacheMode 1 the sections take turns. */
aclnnStatus aclnnRopeWithSinCosCacheV2GetWorkspaceSize(const aclTensor* positions, const aclTensor* query,
                                                       const aclTensor* key, const aclTensor* cosSinCache,
                                                       const aclIntArray* mropeSection, int64_t headSize,
                                                       bool isNeoxStyle, int64_t cacheMode,
                                                       const aclTensor* queryOut, const aclTensor* keyOut,
                                                       uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnRopeWithSinCosCacheV2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                       aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
