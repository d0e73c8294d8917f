// The host harness must notice the faults that it stands guard against.
#include <cuda_pipeline_primitives.h>
#include <gtest/gtest.h>

#include "gpu_memory.h"
#include "grid.h"
#include "sanitizer.h"

namespace foothill::cuda {
extern uint4 shared_memory[];
}

namespace foothill::host {
namespace {

constexpr unsigned kThreads = 96;

void RunBlock(const std::function<void()>& thread) {
  RunGrid({.blockDim = {kThreads}, .dynamicSmemBytes = kThreads * sizeof(uint4)}, thread);
}

volatile uint4& Shared(unsigned index) { return cuda::shared_memory[index]; }

TEST(HostHarness, ShowsAMissingBarrier) {
  for (const bool has_barrier : {true, false}) {
    int wrong = 0;
    RunBlock([&] {
      Shared(threadIdx.x).x = threadIdx.x;
      if (has_barrier) __syncthreads();
      const unsigned other = (threadIdx.x + 32) % kThreads;
      wrong += Shared(other).x != other ? 1 : 0;
    });
    EXPECT_EQ(wrong == 0, has_barrier);
  }
}

TEST(HostHarness, LandsACopyOnlyWhenItsGroupIsWaitedFor) {
  RunBlock([] {
    const uint4 source{7};
    __pipeline_memcpy_async(&cuda::shared_memory[threadIdx.x], &source, sizeof(source));
    __pipeline_commit();
    __pipeline_wait_prior(1);
    EXPECT_EQ(+Shared(threadIdx.x).x, ~0U);
    __pipeline_wait_prior(0);
    EXPECT_EQ(+Shared(threadIdx.x).x, 7);
  });
}

TEST(HostHarnessDeathTest, AbortsWhereAGpuCouldHang) {
  EXPECT_DEATH(RunBlock([] { threadIdx.x == 5 ? void() : __syncthreads(); }), "others have returned");
  EXPECT_DEATH(RunBlock([] { threadIdx.x == 5 ? 0 : __shfl_xor_sync(~0U, 1.0F, 1); }), "never reaches it");
  EXPECT_DEATH(RunBlock([] { __shfl_xor_sync(1U << threadIdx.x % 32, 1.0F, 1); }), "outside its mask");
}

TEST(HostHarnessDeathTest, KeepsTheHostOutOfGpuMemory) {
  auto* memory = static_cast<volatile char*>(AllocateOnGpu(10));
  EXPECT_DEATH(memory[0] = 1, "");
  const GpuAccess access;
  memory[9] = 1;
  if (__asan_poison_memory_region == nullptr) return;
  EXPECT_DEATH(memory[10] = 1, "use-after-poison");
  EXPECT_DEATH(memory[-1] = 1, "use-after-poison");
  EXPECT_DEATH(RunBlock([] { Shared(kThreads).x = 1; }), "use-after-poison");
}

}  // namespace
}  // namespace foothill::host
