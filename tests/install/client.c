/* A C99 program that needs all three libraries. */
#include <stdio.h>

#include "acl/acl.h"
#include "aclnnop/aclnn_mul.h"

int main(void) {
  float values[3] = {1, 2, 3};
  const int64_t size = 3;
  uint64_t workspace_size = 0;
  aclOpExecutor* executor = NULL;
  aclTensor* x = aclCreateTensor(&size, 1, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, &size, 1, values);
  if (aclrtSetDevice(0) != ACL_SUCCESS ||
      aclnnInplaceMulGetWorkspaceSize(x, x, &workspace_size, &executor) != 0 ||
      aclnnInplaceMul(NULL, 0, executor, NULL) != 0) {
    fprintf(stderr, "%s\n", aclGetRecentErrMsg());
    return 1;
  }
  return aclDestroyTensor(x) == 0 && values[2] == 9 ? 0 : 1;
}
