#ifndef FOOTHILL_ACLNNOP_ACLNN_EMBEDDING_RENORM_H_
#define FOOTHILL_ACLNNOP_ACLNN_EMBEDDING_RENORM_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Scales each row that indices names down to a norm of at most maxNorm. */
aclnnStatus aclnnEmbeddingRenormGetWorkspaceSize(const aclTensor* selfRef, const aclTensor* indices,
                                                 double maxNorm, double normType, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor);
aclnnStatus aclnnEmbeddingRenorm(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                 aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
