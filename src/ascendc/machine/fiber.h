#pragma once

#include <algorithm>
#include <array>
#include <boost/context/fiber.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "ascendc/machine/memories.h"

namespace foothill::ascendc {

struct Watcher;

// A stack on which a core can wait, and the memories that go with it. A suspended fibre may be resumed on
// another thread, so code on it must not hold the address of a thread_local across Suspend.
class Fiber {
 public:
  // What a kernel may use. The library's calls have more below it, so that none overruns holding a lock.
  static constexpr size_t kKernelStackBytes = 1 << 20;

  struct Recycle {
    void operator()(Fiber* fiber) const;
  };
  using Lease = std::unique_ptr<Fiber, Recycle>;

  // An idle fibre whose memories are all zeros, and which will call job(argument) when first resumed.
  static Lease Take(void (*job)(void*), void* argument);

  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  // Returns when the job has returned or called Suspend. One that is never resumed is dropped, not unwound.
  void Resume();
  void Suspend();

  uint8_t* ub() const { return ub_; }
  uint8_t* StartOf(Memory memory) const { return ub_ + kOffsets[static_cast<size_t>(memory)]; }
  void NoteUse(Memory memory, int64_t end) {
    int64_t& used = used_[static_cast<size_t>(memory)];
    used = std::max(used, end);
  }

  // Made when it is first asked for.
  Watcher& watcher();

  uintptr_t kernel_stack_end() const { return reinterpret_cast<uintptr_t>(ub() - kKernelStackBytes); }
  bool IsInGuard(uintptr_t address) const {
    return reinterpret_cast<uintptr_t>(stack_) - 1 - address < guard_bytes_;
  }

 private:
  static constexpr size_t kStackBytes = kKernelStackBytes + (128 << 10);
  // From the start of UB; the last is the end. The gaps take whole-block reads at an unaligned end.
  static constexpr auto kOffsets = [] {
    constexpr int64_t kPage = 64 << 10;
    std::array<int64_t, kMemories.size() + 1> offsets = {};
    for (size_t i = 0; i < kMemories.size(); ++i)
      offsets[i + 1] = offsets[i] + (kMemories[i].bytes / kPage + 1) * kPage;
    return offsets;
  }();

  Fiber();
  void Start();

  size_t guard_bytes_ = 0;
  uint8_t* stack_ = nullptr;  // its lowest byte
  uint8_t* ub_ = nullptr;
  std::array<int64_t, kMemories.size()> used_ = {};
  std::unique_ptr<Watcher> watcher_;
  // The side that is not running. Its destructor would unwind the stack, which an overrun has left in no
  // state for that.
  union {
    boost::context::fiber other_{};
  };
  void (*job_)(void*) = nullptr;
  void* argument_ = nullptr;

  // Only the sanitizers read these.
  [[maybe_unused]] const void* caller_stack_ = nullptr;
  [[maybe_unused]] size_t caller_stack_bytes_ = 0;
  [[maybe_unused]] void* own_identity_ = nullptr;
  [[maybe_unused]] void* caller_identity_ = nullptr;
};

}  // namespace foothill::ascendc
