#ifndef FOOTHILL_ACLNNOP_ACLNN_TOPK_H_
#define FOOTHILL_ACLNNOP_ACLNN_TOPK_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The k largest or smallest elements along dim, and their positions. They always come sorted. */
aclnnStatus aclnnTopkGetWorkspaceSize(const aclTensor* self, int64_t k, int64_t dim, bool largest,
                                      bool sorted, const aclTensor* valuesOut, const aclTensor* indicesOut,
                                      uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnTopk(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
