#include "runtime/progress.h"

#include "core/thread.h"

namespace foothill {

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
  if (SpinUntil(reached, std::chrono::microseconds(40))) return true;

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
