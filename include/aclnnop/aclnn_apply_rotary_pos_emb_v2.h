#ifndef FOOTHILL_ACLNNOP_ACLNN_APPLY_ROTARY_POS_EMB_V2_H_
#define FOOTHILL_ACLNNOP_ACLNN_APPLY_ROTARY_POS_EMB_V2_H_

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* As aclnnApplyRotaryPosEmb. rotaryMode must be "half". */
aclnnStatus aclnnApplyRotaryPosEmbV2GetWorkspaceSize(const aclTensor* queryRef, const aclTensor* keyRef,
                                                     const aclTensor* cos, const aclTensor* sin,
                                                     int64_t layout, const char* rotaryMode,
                                                     uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnApplyRotaryPosEmbV2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                     aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
