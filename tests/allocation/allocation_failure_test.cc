// Makes the first allocation of a whole program fail, then the second, and so on.
#include <array>
#include <atomic>
#include <cstring>
#include <new>

#include "aclnnop/aclnn_batch_norm_stats.h"
#include "aclnnop/aclnn_mul.h"
#include "process/child.h"

namespace {

// The allocation at which this reaches 0 fails.
std::atomic<int64_t> countdown = -1;

void* AllocateOrFail(size_t size, size_t alignment) {
  void* memory = nullptr;
  if (countdown-- == 0 || posix_memalign(&memory, alignment, size) != 0) throw std::bad_alloc();
  return memory;
}

}  // namespace

void* operator new(size_t size) { return AllocateOrFail(size, 16); }
void* operator new(size_t size, std::align_val_t alignment) {
  return AllocateOrFail(size, static_cast<size_t>(alignment));
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}

namespace foothill::test {
namespace {

// The test's own code must not allocate while the countdown runs. Each step is tried again if it fails, as a
// program that has freed some memory would.
template <class Step>
void Insist(const Step& step) {
  if (step() == 0) return;
  if (countdown >= 0 || std::strstr(aclGetRecentErrMsg(), "out of memory") == nullptr || step() != 0) {
    std::printf("%s\n", aclGetRecentErrMsg());
    std::exit(1);
  }
}

aclTensor* CreateTensor(std::initializer_list<int64_t> shape, std::initializer_list<int64_t> strides,
                        float* data) {
  aclTensor* tensor = nullptr;
  Insist([&] {
    tensor = aclCreateTensor(shape.begin(), shape.size(), ACL_FLOAT, strides.begin(), 0, ACL_FORMAT_ND,
                             nullptr, 0, data);
    return tensor == nullptr ? 1 : 0;
  });
  return tensor;
}

// Returns the mean of the squares of a strided tensor of threes, computed on a stream by several threads.
float RunProgram() {
  constexpr int64_t kRows = 40000;
  static std::array<float, 4 * kRows> host;
  host.fill(3);
  aclrtContext context = nullptr;
  aclrtStream stream = nullptr;
  aclrtEvent event = nullptr;
  float* memory = nullptr;
  Insist([] { return aclInit(nullptr); });
  Insist([] { return aclrtSetDevice(0); });
  Insist([&] { return aclrtCreateContext(&context, 0); });
  Insist([&] { return aclrtCreateStream(&stream); });
  Insist([&] { return aclrtCreateEvent(&event); });
  Insist([&] {
    return aclrtMalloc(reinterpret_cast<void**>(&memory), 4 * sizeof(host), ACL_MEM_MALLOC_HUGE_FIRST);
  });
  float* results = memory + host.size();
  aclTensor* x = CreateTensor({kRows, 2}, {4, 1}, memory);
  aclTensor* mean = CreateTensor({2}, {1}, results);
  aclTensor* invstd = CreateTensor({2}, {1}, results + 2);
  uint64_t size = 0;
  aclOpExecutor* square = nullptr;
  aclOpExecutor* stats = nullptr;
  Insist([&] { return aclnnInplaceMulGetWorkspaceSize(x, x, &size, &square); });
  Insist([&] { return aclnnBatchNormStatsGetWorkspaceSize(x, 1, mean, invstd, &size, &stats); });
  for (aclOpExecutor* executor : {square, stats})
    Insist([&] { return aclSetAclOpExecutorRepeatable(executor); });

  // A failure may come from the queue, so these start again together.
  Insist([&] {
    int status =
        aclrtMemcpyAsync(memory, sizeof(host), host.data(), sizeof(host), ACL_MEMCPY_HOST_TO_DEVICE, stream);
    if (status == 0) status = aclnnInplaceMul(nullptr, 0, square, stream);
    if (status == 0) status = aclnnBatchNormStats(results + 4, size, stats, stream);
    if (status == 0) status = aclrtRecordEvent(event, stream);
    if (status == 0) status = aclrtStreamWaitEvent(stream, event);
    return aclrtSynchronizeStream(stream) | status;
  });
  float result = 0;
  Insist([&] { return aclrtMemcpy(&result, 4, results + 1, 4, ACL_MEMCPY_DEVICE_TO_HOST); });

  for (aclOpExecutor* executor : {square, stats}) Insist([&] { return aclDestroyAclOpExecutor(executor); });
  for (aclTensor* tensor : {x, mean, invstd}) Insist([&] { return aclDestroyTensor(tensor); });
  Insist([&] { return aclrtFree(memory); });
  Insist([&] { return aclrtDestroyEvent(event); });
  Insist([&] { return aclrtDestroyStream(stream); });
  Insist([&] { return aclrtDestroyContext(context); });
  Insist([] { return aclrtResetDevice(0); });
  Insist([] { return aclFinalize(); });
  return result;
}

TEST(AllocationFailure, AtAnySiteLeavesTheLibraryUsable) {
  for (const char* mode : {"default", "strict"}) {
    const std::string finished = TemporaryPath("finished");
    int64_t site = 0;
    for (; TakeFile(finished).empty() && !HasFailure(); ++site) {
      SCOPED_TRACE(std::string(mode) + " mode, allocation " + std::to_string(site));
      InChild([&] {
        setenv("FOOTHILL_CHECK", mode, 1);
        countdown = site;
        const float result = RunProgram();
        if (countdown.exchange(-1) >= 0) std::ofstream(finished) << "no allocation was left to fail";
        EXPECT_EQ(result, 9);
      });
    }
    EXPECT_GT(site, 100);
  }
}

}  // namespace
}  // namespace foothill::test
