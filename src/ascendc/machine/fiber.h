#pragma once

#include <boost/context/fiber.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace foothill::ascendc {

// A stack on which a core can wait, and the UB that goes with it. A suspended fibre may be resumed on another
// thread, so code on it must not hold the address of a thread_local across Suspend.
class Fiber {
 public:
  // What a kernel may use. The library's calls have more below it, so that none overruns holding a lock.
  static constexpr size_t kKernelStackBytes = 1 << 20;

  struct Recycle {
    void operator()(Fiber* fiber) const;
  };
  using Lease = std::unique_ptr<Fiber, Recycle>;

  // An idle fibre whose UB is all zeros, and which will call job(argument) when first resumed.
  static Lease Take(void (*job)(void*), void* argument);

  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  // Returns when the job has returned or called Suspend. One that is never resumed is dropped, not unwound.
  void Resume();
  void Suspend();

  uint8_t* ub() const { return ub_; }
  void NoteUbUse(int64_t end) { ub_used_ = end > ub_used_ ? end : ub_used_; }

  uintptr_t kernel_stack_end() const { return reinterpret_cast<uintptr_t>(ub() - kKernelStackBytes); }
  bool IsInGuard(uintptr_t address) const {
    return reinterpret_cast<uintptr_t>(stack_) - 1 - address < guard_bytes_;
  }

 private:
  static constexpr size_t kStackBytes = kKernelStackBytes + (128 << 10);

  Fiber();
  void Start();

  size_t guard_bytes_ = 0;
  uint8_t* stack_ = nullptr;  // its lowest byte
  uint8_t* ub_ = nullptr;
  int64_t ub_used_ = 0;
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
