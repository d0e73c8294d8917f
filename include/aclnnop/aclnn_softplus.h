#ifndef FOOTHILL_ACLNNOP_ACLNN_SOFTPLUS_H_
#define FOOTHILL_ACLNNOP_ACLNN_SOFTPLUS_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out = self where beta * self > threshold, else log(1 + exp(beta * self)) / beta. */
aclnnStatus aclnnSoftplusGetWorkspaceSize(const aclTensor* self, const aclScalar* beta,
                                          const aclScalar* threshold, const aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnSoftplus(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                          aclrtStream stream);

/* The same, with selfRef as out. */
aclnnStatus aclnnInplaceSoftplusGetWorkspaceSize(const aclTensor* selfRef, const aclScalar* beta,
                                                 const aclScalar* threshold, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor);
aclnnStatus aclnnInplaceSoftplus(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                 aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
