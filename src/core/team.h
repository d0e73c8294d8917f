#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace foothill {

// Foothill's own threads. One team serves every stream: each caller works on its own loop, and the helpers
// join whichever loops have room. So no loop ever waits for another.
class Team {
 public:
  // `size` counts the caller. Helpers start when a loop first needs them.
  explicit Team(int size);
  ~Team();

  int size() const { return size_; }

  // Calls work(context) on this thread, and on up to workers - 1 helpers that become free before it returns.
  void Run(int workers, void (*work)(void*) noexcept, void* context);

  // If the team would use every core, its last helper rests until this is revoked, or no longer repeated.
  void SpareCore(bool is_needed);

 private:
  struct Job {
    void (*work)(void*) noexcept;
    void* context;
    int vacancies;
    std::atomic<int> helpers = 0;
  };

  void Hire(int helpers);
  void Help(bool spares_core);
  void RestWhileCoreIsNeeded();

  const int size_;
  const bool uses_every_core_;
  std::atomic<int> vacancies_ = 0;  // of all jobs; it changes under the mutex
  std::atomic<bool> core_is_needed_ = false;
  std::mutex rest_mutex_;
  std::condition_variable core_freed_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable helper_left_;
  std::vector<Job*> jobs_;  // those with vacancies, oldest first
  std::vector<std::thread> helpers_;
  bool can_hire_ = true;
  bool stopping_ = false;
};

}  // namespace foothill
