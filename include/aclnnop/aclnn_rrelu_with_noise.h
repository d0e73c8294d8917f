#ifndef FOOTHILL_ACLNNOP_ACLNN_RRELU_WITH_NOISE_H_
#define FOOTHILL_ACLNNOP_ACLNN_RRELU_WITH_NOISE_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Training: noise = self <= 0 ? a slope drawn from U(lower, upper) : 1, and out = self * noise. The element
 * with row-major index i takes draw offset + i of the seed's sequence. Evaluation uses the slope
 * (lower + upper) / 2 and leaves noise alone.
 *
 * The tensors share a format, and one of FLOAT32, FLOAT16 and BFLOAT16. noise has at least as many elements
 * as self. */
aclnnStatus aclnnRReluWithNoiseGetWorkspaceSize(const aclTensor* self, const aclTensor* noise,
                                                const aclScalar* lower, const aclScalar* upper, bool training,
                                                int64_t seed, int64_t offset, FOOTHILL_OUTPUT* out,
                                                uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnRReluWithNoise(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                aclrtStream stream);

/* The same, with self as out. */
aclnnStatus aclnnInplaceRReluWithNoiseGetWorkspaceSize(const aclTensor* self, const aclTensor* noise,
                                                       const aclScalar* lower, const aclScalar* upper,
                                                       bool training, int64_t seed, int64_t offset,
                                                       uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnInplaceRReluWithNoise(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                       aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
