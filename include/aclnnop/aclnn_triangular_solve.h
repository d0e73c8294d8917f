#ifndef FOOTHILL_ACLNNOP_ACLNN_TRIANGULAR_SOLVE_H_
#define FOOTHILL_ACLNNOP_ACLNN_TRIANGULAR_SOLVE_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Solves A @ xOut = self, reading one triangle of A. mOut gets a copy of A. */
aclnnStatus aclnnTriangularSolveGetWorkspaceSize(const aclTensor* self, const aclTensor* A, bool upper,
                                                 bool transpose, bool unitriangular, const aclTensor* xOut,
                                                 const aclTensor* mOut, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor);
aclnnStatus aclnnTriangularSolve(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                 aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
