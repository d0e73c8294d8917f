#ifndef FOOTHILL_ACLNNOP_ACLNN_GEMM_H_
#define FOOTHILL_ACLNNOP_ACLNN_GEMM_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* alpha * A @ B + beta * C, with A or B first transposed if asked. out may be C. */
aclnnStatus aclnnGemmGetWorkspaceSize(const aclTensor* A, const aclTensor* B, const aclTensor* C, float alpha,
                                      float beta, int64_t transA, int64_t transB, const aclTensor* out,
                                      int8_t cubeMathType, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnGemm(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
