#pragma once

#include <ucontext.h>

#include <cstddef>
#include <cstdint>
#include <memory>

namespace foothill::ascendc {

// A stack on which a core can wait, and the UB that goes with it. A suspended fibre may be resumed on another
// thread, so code on it must not hold the address of a thread_local across Suspend.
class Fiber {
 public:
  struct Recycle {
    void operator()(Fiber* fiber) const;
  };
  using Lease = std::unique_ptr<Fiber, Recycle>;

  // An idle fibre whose UB is all zeros, and which will call job(argument) when first resumed.
  static Lease Take(void (*job)(void*), void* argument);

  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  // Returns when the job has returned or called Suspend.
  void Resume();
  void Suspend();

  uint8_t* ub() const { return ub_; }
  void NoteUbUse(int64_t end) { ub_used_ = end > ub_used_ ? end : ub_used_; }

 private:
  Fiber();
  static void Main(unsigned high, unsigned low);

  uint8_t* mapping_ = nullptr;
  uint8_t* ub_ = nullptr;
  int64_t ub_used_ = 0;
  ucontext_t own_{};
  ucontext_t caller_{};
  void (*job_)(void*) = nullptr;
  void* argument_ = nullptr;

  // Only the sanitizers read these.
  [[maybe_unused]] const void* caller_stack_ = nullptr;
  [[maybe_unused]] size_t caller_stack_bytes_ = 0;
  [[maybe_unused]] void* own_identity_ = nullptr;
  [[maybe_unused]] void* caller_identity_ = nullptr;
};

}  // namespace foothill::ascendc
