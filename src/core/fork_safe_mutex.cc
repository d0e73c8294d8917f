#include "core/fork_safe_mutex.h"

#include <pthread.h>

#include <utility>

#include "core/thread.h"

namespace foothill {

void BriefMutex::WaitAndLock() {
  const auto takes_it = [&] {
    return !is_held_.load(std::memory_order_relaxed) && !is_held_.exchange(true, std::memory_order_acquire);
  };
  // Sleeping, unlike yielding, lets a holder of lower priority run.
  constexpr std::chrono::microseconds kPatience(20);
  while (!SpinUntil(takes_it, kPatience)) std::this_thread::sleep_for(kPatience);
}

template <class Mutex>
std::mutex ForkSafe<Mutex>::list_mutex;
template <class Mutex>
ForkSafe<Mutex>* ForkSafe<Mutex>::first = nullptr;

template <class Mutex>
ForkSafe<Mutex>::ForkSafe() {
  [[maybe_unused]] static const int registered = pthread_atfork(&LockAll, &UnlockAll, &UnlockAll);
  const std::lock_guard lock(list_mutex);
  next_ = std::exchange(first, this);
}

template <class Mutex>
void ForkSafe<Mutex>::LockAll() {
  list_mutex.lock();
  for (ForkSafe* each = first; each != nullptr; each = each->next_) each->lock();
}

template <class Mutex>
void ForkSafe<Mutex>::UnlockAll() {
  for (ForkSafe* each = first; each != nullptr; each = each->next_) each->unlock();
  list_mutex.unlock();
}

template class ForkSafe<std::mutex>;
template class ForkSafe<BriefMutex>;

}  // namespace foothill
