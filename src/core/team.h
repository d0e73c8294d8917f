#pragma once

#include <memory>

namespace foothill {

// Foothill's own threads, on oneTBB. One team serves every stream, so that together they use no more threads
// than were asked for.
class Team {
 public:
  explicit Team(int size);
  ~Team();

  int size() const { return size_; }

  // Calls work(context) `workers` times, from 2 to size(), on as many threads as are free, this one included.
  void Run(int workers, void (*work)(void*), void* context);

 private:
  struct Arena;

  int size_ = 1;
  std::unique_ptr<Arena> arena_;
};

}  // namespace foothill
