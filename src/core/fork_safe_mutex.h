#pragma once

#include <atomic>
#include <mutex>

namespace foothill {

// For what is held for nanoseconds. Waiters poll, which makes unlocking a plain store: a launch takes about
// twenty locks, and as std::mutex they were a quarter of its time.
class BriefMutex {
 public:
  void lock() {
    if (is_held_.exchange(true, std::memory_order_acquire)) WaitAndLock();
  }
  void unlock() { is_held_.store(false, std::memory_order_release); }

 private:
  void WaitAndLock();

  std::atomic<bool> is_held_ = false;
};

// A mutex that fork waits for, so that a child finds it free and what it guards whole. Make one only as
// its library loads, never free it, and take no other while holding it.
template <class Mutex>
class ForkSafe : public Mutex {
 public:
  ForkSafe();

 private:
  static void LockAll();
  static void UnlockAll();

  static std::mutex list_mutex;
  static ForkSafe* first;
  ForkSafe* next_;
};

extern template class ForkSafe<std::mutex>;
extern template class ForkSafe<BriefMutex>;
using ForkSafeMutex = ForkSafe<std::mutex>;

}  // namespace foothill
