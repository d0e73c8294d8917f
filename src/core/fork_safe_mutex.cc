#include "core/fork_safe_mutex.h"

#include <pthread.h>

#include <utility>

namespace foothill {
namespace {

std::mutex list_mutex;
ForkSafeMutex* first = nullptr;

}  // namespace

ForkSafeMutex::ForkSafeMutex() {
  [[maybe_unused]] static const int registered = pthread_atfork(&LockAll, &UnlockAll, &UnlockAll);
  const std::lock_guard lock(list_mutex);
  next_ = std::exchange(first, this);
}

void ForkSafeMutex::LockAll() {
  list_mutex.lock();
  for (ForkSafeMutex* each = first; each != nullptr; each = each->next_) each->lock();
}

void ForkSafeMutex::UnlockAll() {
  for (ForkSafeMutex* each = first; each != nullptr; each = each->next_) each->unlock();
  list_mutex.unlock();
}

}  // namespace foothill
