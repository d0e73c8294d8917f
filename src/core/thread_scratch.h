#pragma once

#include <cstddef>
#include <cstdint>

namespace foothill {

// Cache-line aligned tiles for the length of a scope, from memory that each thread keeps. Tiles are too large
// for the stacks that callers may have, and in the workspace they would make its size depend on the thread
// count. Scopes on one thread must end in the reverse of the order in which they began.
class ThreadScratch {
 public:
  ThreadScratch();
  ~ThreadScratch();
  ThreadScratch(const ThreadScratch&) = delete;
  ThreadScratch& operator=(const ThreadScratch&) = delete;

  // Uninitialised.
  template <class T>
  T* Take(int64_t count) {
    return static_cast<T*>(TakeBytes(count * static_cast<int64_t>(sizeof(T))));
  }

 private:
  struct Arena;

  void* TakeBytes(int64_t bytes);

  Arena& arena_;
  int64_t start_;
};

}  // namespace foothill
