#ifndef FOOTHILL_ACLNNOP_ACLNN_KV_RMS_NORM_ROPE_CACHE_H_
#define FOOTHILL_ACLNNOP_ACLNN_KV_RMS_NORM_ROPE_CACHE_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Normalises the first 512 values of each token and rotates the last 64, and writes each part to its cache.
 * The offsets must be null. */
aclnnStatus aclnnKvRmsNormRopeCacheGetWorkspaceSize(
    const aclTensor* kv, const aclTensor* gamma, const aclTensor* cos, const aclTensor* sin,
    const aclTensor* index, const aclTensor* kCacheRef, const aclTensor* ckvCacheRef,
    const aclTensor* kRopeScale, const aclTensor* cKvScale, const aclTensor* kRopeOffset,
    const aclTensor* cKvOffset, double epsilon, const char* cacheMode, bool isOutputKv,
    const aclTensor* kRopeOut, const aclTensor* cKvOut, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnKvRmsNormRopeCache(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                    aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
