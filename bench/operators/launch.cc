// What a framework pays for one small operator: its descriptors, both phases, and their destruction. Only the
// public interface is used, so LD_LIBRARY_PATH can put another release's libraries under it.
#include <benchmark/benchmark.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "acl/acl.h"
#include "aclnnop/aclnn_add.h"

namespace {

constexpr std::array<int64_t, 2> kShape = {1, 64};
constexpr std::array<int64_t, 2> kStrides = {64, 1};
constexpr size_t kBytes = 64 * sizeof(float);

void Must(int status) {
  if (status == 0) return;
  std::fprintf(stderr, "%s\n", aclGetRecentErrMsg());
  std::exit(1);
}

aclTensor* TensorAt(void* data) {
  return aclCreateTensor(kShape.data(), 2, ACL_FLOAT, kStrides.data(), 0, ACL_FORMAT_ND, kShape.data(), 2,
                         data);
}

void SmallLaunch(benchmark::State& state) {
  const int64_t launches_per_wait = state.range(0);
  aclrtStream stream = nullptr;
  Must(aclrtSetDevice(0));
  Must(aclrtCreateStream(&stream));
  std::array<void*, 3> buffers{};
  for (void*& buffer : buffers) {
    Must(aclrtMalloc(&buffer, kBytes, ACL_MEM_MALLOC_HUGE_FIRST));
    Must(aclrtMemset(buffer, kBytes, 0, kBytes));
  }

  while (state.KeepRunningBatch(launches_per_wait)) {
    for (int64_t launch = 0; launch < launches_per_wait; ++launch) {
      float one = 1;
      aclScalar* alpha = aclCreateScalar(&one, ACL_FLOAT);
      const std::array tensors = {TensorAt(buffers[0]), TensorAt(buffers[1]), TensorAt(buffers[2])};
      uint64_t workspace_size = 0;
      aclOpExecutor* executor = nullptr;
      Must(aclnnAddGetWorkspaceSize(tensors[0], tensors[1], alpha, tensors[2], &workspace_size, &executor));
      Must(aclnnAdd(nullptr, workspace_size, executor, stream));
      Must(aclDestroyScalar(alpha));
      for (const aclTensor* tensor : tensors) Must(aclDestroyTensor(tensor));
    }
    Must(aclrtSynchronizeStream(stream));
  }

  for (void* buffer : buffers) Must(aclrtFree(buffer));
  Must(aclrtDestroyStream(stream));
}

BENCHMARK(SmallLaunch)->ArgName("per_wait")->Arg(1000)->Arg(1)->UseRealTime()->Unit(benchmark::kMicrosecond);

}  // namespace

BENCHMARK_MAIN();
