// Calls the installed SoftClip through aclnn, and checks it against the formula.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"
#include "aclnn_soft_clip.h"

static void Check(int status) {
  if (status == ACL_SUCCESS) return;
  std::fprintf(stderr, "%s (error %d)\n", aclGetRecentErrMsg(), status);
  std::exit(1);
}

int main() {
  const int64_t length = 100003;
  const size_t bytes = length * sizeof(float);
  const double limit = 3;
  std::vector<float> x(length), y(length);
  for (int64_t i = 0; i < length; ++i) x[i] = static_cast<float>(i % 201 - 100) / 4;

  aclrtStream stream = nullptr;
  void *xMemory = nullptr, *yMemory = nullptr, *workspace = nullptr;
  Check(aclInit(nullptr));
  Check(aclrtSetDevice(0));
  Check(aclrtCreateStream(&stream));
  Check(aclrtMalloc(&xMemory, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
  Check(aclrtMalloc(&yMemory, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
  Check(aclrtMemcpy(xMemory, bytes, x.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
  aclTensor* xTensor = aclCreateTensor(&length, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &length, 1, xMemory);
  aclTensor* yTensor = aclCreateTensor(&length, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &length, 1, yMemory);

  uint64_t workspaceSize = 0;
  aclOpExecutor* executor = nullptr;
  Check(aclnnSoftClipGetWorkspaceSize(xTensor, limit, yTensor, &workspaceSize, &executor));
  if (workspaceSize > 0) Check(aclrtMalloc(&workspace, workspaceSize, ACL_MEM_MALLOC_HUGE_FIRST));
  Check(aclnnSoftClip(workspace, workspaceSize, executor, stream));
  Check(aclrtSynchronizeStream(stream));
  Check(aclrtMemcpy(y.data(), bytes, yMemory, bytes, ACL_MEMCPY_DEVICE_TO_HOST));

  aclDestroyTensor(xTensor);
  aclDestroyTensor(yTensor);
  for (void* memory : {xMemory, yMemory, workspace}) {
    if (memory != nullptr) Check(aclrtFree(memory));
  }
  Check(aclrtDestroyStream(stream));
  Check(aclrtResetDevice(0));
  Check(aclFinalize());

  int64_t right = 0;
  for (int64_t i = 0; i < length; ++i)
    right += std::abs(y[i] - limit * x[i] / (limit + std::abs(x[i]))) < 1e-6;
  std::printf("%ld of %ld values are right\n", right, length);
  return right == length ? 0 : 1;
}
