#ifndef FOOTHILL_ACLNNOP_ACLNN_INDEX_COPY_H_
#define FOOTHILL_ACLNNOP_ACLNN_INDEX_COPY_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out is self, with slice index[i] along dim replaced by slice i of source. The last of equal indices wins.
 */
aclnnStatus aclnnIndexCopyGetWorkspaceSize(const aclTensor* self, int64_t dim, const aclTensor* index,
                                           const aclTensor* source, const aclTensor* out,
                                           uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnIndexCopy(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                           aclrtStream stream);

/* The same, with selfRef as out. */
aclnnStatus aclnnInplaceIndexCopyGetWorkspaceSize(const aclTensor* selfRef, int64_t dim,
                                                  const aclTensor* index, const aclTensor* source,
                                                  uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnInplaceIndexCopy(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                  aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
