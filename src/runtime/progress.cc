#include "runtime/progress.h"

#include <hwy/cache_control.h>

#include "core/machine.h"

namespace foothill {
namespace {

// Sleeping and waking cost more than a small operator does, so a waiter looks again for about that long
// first.
constexpr std::chrono::microseconds kSpinTime(40);

bool SpinningCanPay() {
  // Without reading the cgroup files, which allocates: waiting must not throw.
  static const bool has_second_cpu = UsableCpuCount(CgroupLimits()) > 1;
  return has_second_cpu;
}

}  // namespace

void Progress::Advance() {
  ++value_;
  if (sleepers_ == 0) return;
  // A waiter that has seen the old value holds the mutex until it sleeps.
  { const std::lock_guard lock(mutex_); }
  advanced_.notify_all();
}

bool Progress::WaitUntil(uint64_t target, Timeout timeout) const {
  const auto reached = [&] { return value_ >= target; };
  if (reached() || timeout == std::chrono::milliseconds(0)) return reached();

  const auto start = std::chrono::steady_clock::now();
  while (SpinningCanPay() && std::chrono::steady_clock::now() - start < kSpinTime) {
    if (reached()) return true;
    hwy::Pause();
  }

  std::unique_lock lock(mutex_);
  ++sleepers_;
  if (timeout) {
    advanced_.wait_until(lock, start + *timeout, reached);
  } else {
    advanced_.wait(lock, reached);
  }
  --sleepers_;
  return reached();
}

}  // namespace foothill
