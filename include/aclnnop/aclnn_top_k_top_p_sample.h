#ifndef FOOTHILL_ACLNNOP_ACLNN_TOP_K_TOP_P_SAMPLE_H_
#define FOOTHILL_ACLNNOP_ACLNN_TOP_K_TOP_P_SAMPLE_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For each row of logits: keeps the topK greatest, then the fewest whose probabilities reach topP, and picks
 * the greatest probability / (|q| + eps). q may be null, and so may logitsTopKPSelect unless isNeedLogits. */
aclnnStatus aclnnTopKTopPSampleGetWorkspaceSize(const aclTensor* logits, const aclTensor* topK,
                                                const aclTensor* topP, const aclTensor* q, double eps,
                                                bool isNeedLogits, int64_t topKGuess,
                                                const aclTensor* logitsSelectIdx,
                                                const aclTensor* logitsTopKPSelect, uint64_t* workspaceSize,
                                                aclOpExecutor** executor);
aclnnStatus aclnnTopKTopPSample(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
