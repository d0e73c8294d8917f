#ifndef FOOTHILL_ACLNNOP_ACLNN_GATHER_PA_KV_CACHE_H_
#define FOOTHILL_ACLNNOP_ACLNN_GATHER_PA_KV_CACHE_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Reads the sequences of a paged cache, one after another. seqOffset may be null. */
aclnnStatus aclnnGatherPaKvCacheGetWorkspaceSize(const aclTensor* keyCache, const aclTensor* valueCache,
                                                 const aclTensor* blockTables, const aclTensor* seqLens,
                                                 const aclTensor* keyRef, const aclTensor* valueRef,
                                                 const aclTensor* seqOffset, const char* cacheMode,
                                                 bool isSeqLensCumsum, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor);
aclnnStatus aclnnGatherPaKvCache(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                 aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
