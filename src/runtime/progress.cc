#include "runtime/progress.h"

#include "core/thread.h"

namespace foothill {

void Progress::Advance() {
  if (++value_ < nearest_target_) return;
  {
    // A waiter that has seen the old value holds the mutex until it sleeps.
    const std::lock_guard lock(mutex_);
    nearest_target_ = UINT64_MAX;
  }
  advanced_.notify_all();
}

bool Progress::WaitUntil(uint64_t target, Timeout timeout) const {
  const auto reached = [&] { return value_ >= target; };
  if (reached() || timeout == std::chrono::milliseconds(0)) return reached();

  const auto start = std::chrono::steady_clock::now();
  if (SpinUntil(reached, std::chrono::microseconds(40))) return true;

  std::unique_lock lock(mutex_);
  const auto reached_or_noted = [&] {
    if (target < nearest_target_) nearest_target_ = target;
    return reached();
  };
  if (timeout) return advanced_.wait_until(lock, start + *timeout, reached_or_noted);
  advanced_.wait(lock, reached_or_noted);
  return true;
}

}  // namespace foothill
