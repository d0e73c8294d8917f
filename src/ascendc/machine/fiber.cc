#include "ascendc/machine/fiber.h"

#include <hwy/detect_compiler_arch.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <utility>
#include <vector>

#include "ascendc/watch/watcher.h"
#include "core/error.h"
#include "core/float_mode.h"
#include "core/fork_safe_mutex.h"
#include "core/integer_math.h"
#include "core/machine.h"

#if defined(__SANITIZE_ADDRESS__) || HWY_HAS_FEATURE(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define FOOTHILL_WITH_ASAN(...) __VA_ARGS__
#else
#define FOOTHILL_WITH_ASAN(...)
#endif
#if defined(__SANITIZE_THREAD__) || HWY_HAS_FEATURE(thread_sanitizer)
#include <sanitizer/tsan_interface.h>
#define FOOTHILL_WITH_TSAN(...) __VA_ARGS__
#else
#define FOOTHILL_WITH_TSAN(...)
#endif

namespace foothill::ascendc {
namespace {

constexpr size_t kMostIdleFibers = 128;
// Code that is compiled without stack probes steps over a guard that is smaller than its frame.
constexpr size_t kSmallestGuard = 64 << 10;
constexpr size_t kLargestGuard = 64 << 20;

struct Pool {
  Pool() { idle.reserve(kMostIdleFibers); }
  ForkSafeMutex mutex;
  std::vector<Fiber*> idle;
};

Pool& pool = *new Pool;  // Never destroyed: streams may still be running at exit.

// Boost asks for an allocator even when it is given the stack.
struct BorrowedStack {
  void deallocate(boost::context::stack_context& /*stack*/) noexcept {}
};

}  // namespace

Fiber::Lease Fiber::Take(void (*job)(void*), void* argument) {
  Lease fiber;
  {
    const std::lock_guard lock(pool.mutex);
    if (!pool.idle.empty()) {
      fiber.reset(pool.idle.back());
      pool.idle.pop_back();
    }
  }
  if (!fiber) fiber.reset(new Fiber);
  // What a kernel reads from uninitialised memory must not depend on which core ran here before.
  for (size_t i = 0; i < kMemories.size(); ++i)
    std::memset(fiber->ub() + kOffsets[i], 0,
                std::min(std::exchange(fiber->used_[i], 0), kMemories[i].bytes));
  fiber->job_ = job;
  fiber->argument_ = argument;
  return fiber;
}

void Fiber::Recycle::operator()(Fiber* fiber) const {
  std::unique_lock lock(pool.mutex);
  if (fiber->job_ == nullptr && pool.idle.size() < kMostIdleFibers) return pool.idle.push_back(fiber);
  lock.unlock();
  delete fiber;
}

// The mapping is a guard, the stack, and the memories.
Fiber::Fiber() {
  const size_t spare = RoundUp(CurrentAddressSpace().Spare(kMostIdleFibers), kSmallestGuard);
  guard_bytes_ = std::clamp(spare, kSmallestGuard, kLargestGuard);
  const size_t usable = kStackBytes + kOffsets.back();
  void* mapping =
      mmap(nullptr, guard_bytes_ + usable, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping != MAP_FAILED) stack_ = static_cast<uint8_t*>(mapping) + guard_bytes_;
  if (stack_ == nullptr || mprotect(stack_, usable, PROT_READ | PROT_WRITE) != 0) {
    if (stack_ != nullptr) munmap(mapping, guard_bytes_ + usable);
    Fail(ACL_ERROR_RT_MEMORY_ALLOCATION,
         "there is no memory for its stack and UB; are too many cores waiting at once?");
  }
  ub_ = stack_ + kStackBytes;
  FOOTHILL_WITH_TSAN(own_identity_ = __tsan_create_fiber(0);)
  Start();
}

Fiber::~Fiber() {
  FOOTHILL_WITH_TSAN(__tsan_destroy_fiber(own_identity_);)
  FOOTHILL_WITH_ASAN(__asan_unpoison_memory_region(stack_, kStackBytes);)
  munmap(stack_ - guard_bytes_, guard_bytes_ + kStackBytes + kOffsets.back());
}

Watcher& Fiber::watcher() {
  if (!watcher_) watcher_ = std::make_unique<Watcher>(ub_, kOffsets.back());
  return *watcher_;
}

void Fiber::Start() {
  namespace context = boost::context;
  context::stack_context stack;
  stack.sp = ub();
  stack.size = kStackBytes;
  const auto run = [this](context::fiber&& caller) -> context::fiber {
    FOOTHILL_WITH_ASAN(__sanitizer_finish_switch_fiber(nullptr, &caller_stack_, &caller_stack_bytes_);)
    other_.swap(caller);
    for (;;) {
      DefaultFloatMode::Reassert();  // On x86 a switch keeps the mode that the last kernel here has set.
      job_(argument_);
      job_ = nullptr;
      Suspend();
    }
  };
  other_ = context::fiber(std::allocator_arg, context::preallocated(stack.sp, stack.size, stack),
                          BorrowedStack(), run);
}

void Fiber::Resume() {
  FOOTHILL_WITH_ASAN(void* frames = nullptr; __sanitizer_start_switch_fiber(&frames, stack_, kStackBytes);)
  FOOTHILL_WITH_TSAN(caller_identity_ = __tsan_get_current_fiber(); __tsan_switch_to_fiber(own_identity_, 0);)
  other_ = std::move(other_).resume();
  FOOTHILL_WITH_ASAN(__sanitizer_finish_switch_fiber(frames, nullptr, nullptr);)
  DefaultFloatMode::Reassert();  // On Arm a switch brings the kernel's mode along.
}

void Fiber::Suspend() {
  FOOTHILL_WITH_ASAN(void* frames = nullptr;
                     __sanitizer_start_switch_fiber(&frames, caller_stack_, caller_stack_bytes_);)
  FOOTHILL_WITH_TSAN(__tsan_switch_to_fiber(caller_identity_, 0);)
  other_ = std::move(other_).resume();
  FOOTHILL_WITH_ASAN(__sanitizer_finish_switch_fiber(frames, &caller_stack_, &caller_stack_bytes_);)
}

}  // namespace foothill::ascendc
