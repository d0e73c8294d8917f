#include "aclnnInner_bev_scale2d.h"

extern "C" aclnnStatus aclnnBEVScale2dGetWorkspaceSize(const aclTensor* x, const aclTensor* y, int64_t factor,
                                                       uint64_t* size, aclOpExecutor** executor) {
  return aclnnInnerBEVScale2dGetWorkspaceSize(x, factor, y, size, executor);
}

extern "C" aclnnStatus aclnnBEVScale2d(void* workspace, uint64_t size, aclOpExecutor* executor,
                                       aclrtStream stream) {
  return aclnnInnerBEVScale2d(workspace, size, executor, stream);
}
