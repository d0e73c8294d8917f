#ifndef FOOTHILL_ACLNNOP_ACLNN_SCATTER_PA_KV_CACHE_H_
#define FOOTHILL_ACLNNOP_ACLNN_SCATTER_PA_KV_CACHE_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Writes each token of key and value to its slot of a paged cache. cacheMode is "Norm" or "PA_NZ". The three
 * optional tensors must be null. */
aclnnStatus aclnnScatterPaKvCacheGetWorkspaceSize(
    const aclTensor* key, const aclTensor* keyCacheRef, const aclTensor* slotMapping, const aclTensor* value,
    const aclTensor* valueCacheRef, const aclTensor* compressLens, const aclTensor* compressSeqOffsets,
    const aclTensor* seqLens, const char* cacheMode, const char* scatterMode, const aclIntArray* strides,
    const aclIntArray* offsets, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnScatterPaKvCache(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                  aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
