#include "ascendc/machine/fiber.h"

#include <hwy/detect_compiler_arch.h>
#include <sys/mman.h>

#include <cstring>
#include <mutex>
#include <vector>

#include "ascendc/detail/chip.h"
#include "core/error.h"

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

// The mapping is a guard, the stack, UB, and slack for whole-block reads at an unaligned end of UB.
constexpr size_t kGuardBytes = 64 << 10;
constexpr size_t kStackBytes = 1 << 20;
constexpr size_t kMappingBytes = kGuardBytes + kStackBytes + kUbBytes + kGuardBytes;
constexpr size_t kMostIdleFibers = 128;

struct Pool {
  Pool() { idle.reserve(kMostIdleFibers); }
  std::mutex mutex;
  std::vector<Fiber*> idle;
};

Pool& ThePool() {
  static auto* pool = new Pool;  // Never destroyed: streams may still be running at exit.
  return *pool;
}

}  // namespace

Fiber::Lease Fiber::Take(void (*job)(void*), void* argument) {
  Lease fiber;
  {
    Pool& pool = ThePool();
    const std::lock_guard lock(pool.mutex);
    if (!pool.idle.empty()) {
      fiber.reset(pool.idle.back());
      pool.idle.pop_back();
    }
  }
  if (!fiber) fiber.reset(new Fiber);
  // What a kernel reads from uninitialised UB must not depend on which core ran here before.
  std::memset(fiber->ub_, 0, std::exchange(fiber->ub_used_, 0));
  fiber->job_ = job;
  fiber->argument_ = argument;
  return fiber;
}

void Fiber::Recycle::operator()(Fiber* fiber) const {
  Pool& pool = ThePool();
  std::unique_lock lock(pool.mutex);
  if (fiber->job_ == nullptr && pool.idle.size() < kMostIdleFibers) return pool.idle.push_back(fiber);
  lock.unlock();
  delete fiber;
}

Fiber::Fiber() {
  void* mapping = mmap(nullptr, kMappingBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  mapping_ = static_cast<uint8_t*>(mapping);
  if (mapping == MAP_FAILED ||
      mprotect(mapping_ + kGuardBytes, kMappingBytes - kGuardBytes, PROT_READ | PROT_WRITE) != 0) {
    if (mapping != MAP_FAILED) munmap(mapping, kMappingBytes);
    Fail(ACL_ERROR_RT_MEMORY_ALLOCATION,
         "there is no memory for its stack and UB; are too many cores waiting at once?");
  }
  ub_ = mapping_ + kGuardBytes + kStackBytes;
  getcontext(&own_);
  own_.uc_stack = {.ss_sp = mapping_ + kGuardBytes, .ss_flags = 0, .ss_size = kStackBytes};
  // makecontext passes only ints.
  const auto self = static_cast<uint64_t>(reinterpret_cast<uintptr_t>(this));
  makecontext(&own_, reinterpret_cast<void (*)()>(&Main), 2, static_cast<unsigned>(self >> 32),
              static_cast<unsigned>(self));
  // ASan's swapcontext would otherwise wipe what it knows about this stack at every switch.
  FOOTHILL_WITH_ASAN(own_.uc_stack = {};)
  FOOTHILL_WITH_TSAN(own_identity_ = __tsan_create_fiber(0);)
}

Fiber::~Fiber() {
  FOOTHILL_WITH_TSAN(__tsan_destroy_fiber(own_identity_);)
  FOOTHILL_WITH_ASAN(__asan_unpoison_memory_region(mapping_, kMappingBytes);)
  munmap(mapping_, kMappingBytes);
}

void Fiber::Main(unsigned high, unsigned low) {
  auto* self = reinterpret_cast<Fiber*>(static_cast<uintptr_t>(uint64_t{high} << 32 | low));
  FOOTHILL_WITH_ASAN(
      __sanitizer_finish_switch_fiber(nullptr, &self->caller_stack_, &self->caller_stack_bytes_);)
  for (;;) {
    self->job_(self->argument_);
    self->job_ = nullptr;
    self->Suspend();
  }
}

void Fiber::Resume() {
  FOOTHILL_WITH_ASAN(void* frames = nullptr;
                     __sanitizer_start_switch_fiber(&frames, mapping_ + kGuardBytes, kStackBytes);)
  FOOTHILL_WITH_TSAN(caller_identity_ = __tsan_get_current_fiber(); __tsan_switch_to_fiber(own_identity_, 0);)
  swapcontext(&caller_, &own_);
  FOOTHILL_WITH_ASAN(__sanitizer_finish_switch_fiber(frames, nullptr, nullptr);)
}

void Fiber::Suspend() {
  FOOTHILL_WITH_ASAN(void* frames = nullptr;
                     __sanitizer_start_switch_fiber(&frames, caller_stack_, caller_stack_bytes_);)
  FOOTHILL_WITH_TSAN(__tsan_switch_to_fiber(caller_identity_, 0);)
  swapcontext(&own_, &caller_);
  FOOTHILL_WITH_ASAN(__sanitizer_finish_switch_fiber(frames, &caller_stack_, &caller_stack_bytes_);)
}

}  // namespace foothill::ascendc
