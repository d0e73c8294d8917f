#ifndef FOOTHILL_ACLNNOP_ACLNN_GEGLU_H_
#define FOOTHILL_ACLNNOP_ACLNN_GEGLU_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out = gelu(a) * b if activateLeft, else a * gelu(b), for the halves of self along dim. outGelu gets the
 * GELU factor. approximate is 0 for erf and 1 for tanh. */
aclnnStatus aclnnGeGluV3GetWorkspaceSize(const aclTensor* self, int64_t dim, int64_t approximate,
                                         bool activateLeft, const aclTensor* out, const aclTensor* outGelu,
                                         uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnGeGluV3(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                         aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
