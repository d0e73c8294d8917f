#include "grid.h"

#include <cuda_pipeline_primitives.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <span>
#include <vector>

#include "fiber.h"
#include "sanitizer.h"

dim3 threadIdx, blockIdx, blockDim;

namespace foothill::cuda {
uint4 shared_memory[host::kMostSharedBytes / sizeof(uint4)];
}

namespace foothill::host {
namespace {

constexpr unsigned kWarpSize = 32;

enum class State { kReady, kAtShuffle, kAtBarrier, kReturned };

struct AsyncCopy {
  uint4* target;
  const uint4* source;
  size_t group;
};

void ThreadMain();

struct Thread {
  Fiber fiber{ThreadMain};
  State state = State::kReady;

  unsigned mask = 0;
  unsigned partner = 0;
  uint64_t offered = 0;
  uint64_t received = 0;

  std::vector<AsyncCopy> copies;
  size_t committed_groups = 0;
};

std::vector<Thread>& Threads() {
  static auto* threads = new std::vector<Thread>;  // Never destroyed: work may be drained at exit.
  return *threads;
}

const std::function<void()>* kernel = nullptr;
Thread* self = nullptr;

void Require(bool condition, const char* fault) {
  if (condition) return;
  std::fprintf(stderr, "CUDA host harness: in block %u, %s\n", blockIdx.x, fault);
  std::abort();
}

void Stop(State state) {
  self->state = state;
  Fiber::Yield();
}

void ThreadMain() {
  for (;;) {
    (*kernel)();
    Require(self->copies.empty(), "a thread returned with a copy still in flight");
    Stop(State::kReturned);
  }
}

// Calls visit(i) for each i below count, starting anywhere and going either way.
template <class Visit>
void InSomeOrder(unsigned count, const Visit& visit) {
  static std::minstd_rand random;
  const unsigned start = random() % count;
  const bool backwards = random() % 2 == 0;
  for (unsigned step = 0, i = start; step < count; ++step, i = i + 1 == count ? 0 : i + 1) {
    visit(backwards ? count - 1 - i : i);
  }
}

// False if no shuffle had all its lanes.
bool CompleteShuffles(std::span<Thread> warp) {
  unsigned waiting = 0;
  for (unsigned lane = 0; lane < warp.size(); ++lane) {
    if (warp[lane].state == State::kAtShuffle) waiting |= 1U << lane;
  }
  bool progressed = false;
  for (Thread& thread : warp) {
    if (thread.state != State::kAtShuffle || (thread.mask & ~waiting) != 0) continue;
    Require(warp[thread.partner].mask == thread.mask, "the lanes of a shuffle disagree on its mask");
    thread.received = warp[thread.partner].offered;
    thread.state = State::kReady;
    progressed = true;
  }
  Require(progressed || waiting == 0, "a shuffle names a lane that never reaches it");
  return progressed;
}

void RunWarpToBarrier(unsigned first) {
  const std::span warp(&Threads()[first], std::min(kWarpSize, blockDim.x - first));
  do {
    InSomeOrder(warp.size(), [&](unsigned lane) {
      if (warp[lane].state != State::kReady) return;
      self = &warp[lane];
      threadIdx.x = first + lane;
      self->fiber.Resume();
    });
  } while (CompleteShuffles(warp));
}

void RunBlock() {
  const std::span block(Threads().data(), blockDim.x);
  for (;;) {
    for (Thread& thread : block) thread.state = State::kReady;
    InSomeOrder((blockDim.x + kWarpSize - 1) / kWarpSize,
                [](unsigned warp) { RunWarpToBarrier(warp * kWarpSize); });
    const auto returned = std::count_if(block.begin(), block.end(),
                                        [](const Thread& t) { return t.state == State::kReturned; });
    if (returned == std::ssize(block)) return;
    Require(returned == 0, "some threads wait at a barrier, but others have returned");
  }
}

}  // namespace

void RunGrid(const cudaLaunchConfig_t& config, const std::function<void()>& thread) {
  kernel = &thread;
  blockDim = config.blockDim;
  if (Threads().size() < blockDim.x) Threads().resize(blockDim.x);
  Forbid(cuda::shared_memory, sizeof(cuda::shared_memory));
  Allow(cuda::shared_memory, config.dynamicSmemBytes);
  InSomeOrder(config.gridDim.x, [&](unsigned block) {
    blockIdx.x = block;
    std::memset(cuda::shared_memory, 0xFF, config.dynamicSmemBytes);
    RunBlock();
  });
}

uint64_t ShuffleBits(unsigned mask, uint64_t bits, int distance) {
  const unsigned lane = threadIdx.x % kWarpSize;
  self->mask = mask;
  self->partner = lane ^ distance;
  self->offered = bits;
  Require(self->partner < kWarpSize && (mask >> lane & mask >> self->partner & 1) != 0,
          "a shuffle involves a lane outside its mask");
  Stop(State::kAtShuffle);
  return self->received;
}

}  // namespace foothill::host

using foothill::host::self;

void __syncthreads() { Stop(foothill::host::State::kAtBarrier); }

void __pipeline_memcpy_async(void* shared, const void* global, size_t size) {
  const uintptr_t addresses = reinterpret_cast<uintptr_t>(shared) | reinterpret_cast<uintptr_t>(global);
  foothill::host::Require(size == sizeof(uint4) && addresses % size == 0, "a copy is not 16 aligned bytes");
  self->copies.push_back(
      {static_cast<uint4*>(shared), static_cast<const uint4*>(global), self->committed_groups});
  *self->copies.back().target = {~0U, ~0U, ~0U, ~0U};
}

void __pipeline_commit() { ++self->committed_groups; }

void __pipeline_wait_prior(size_t groups_left) {
  auto copy = self->copies.begin();
  for (; copy != self->copies.end() && copy->group + groups_left < self->committed_groups; ++copy) {
    *copy->target = *copy->source;
  }
  self->copies.erase(self->copies.begin(), copy);
}
