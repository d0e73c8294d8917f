#pragma once

#include <mutex>

namespace foothill {

// A mutex that fork waits for, so that a child finds it free and what it guards whole. Make one only as
// its library loads, never free it, and take no other while holding it.
class ForkSafeMutex : public std::mutex {
 public:
  ForkSafeMutex();

 private:
  static void LockAll();
  static void UnlockAll();

  ForkSafeMutex* next_;
};

}  // namespace foothill
