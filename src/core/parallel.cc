#include "core/parallel.h"

#include <hwy/cache_control.h>
#include <pthread.h>

#include <atomic>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "core/error.h"
#include "core/float_mode.h"
#include "core/fork_safe_mutex.h"
#include "core/machine.h"
#include "core/team.h"

namespace foothill {
namespace {

constexpr int kMaxThreads = 1024;

thread_local int64_t largest_chunk_count = 0;
thread_local bool inside_loop = false;
thread_local bool ignores_borrowed_pool = false;

struct Threads {
  std::shared_ptr<Team> own;
  std::optional<foothillThreadPool> borrowed;

  int Count() const { return borrowed ? std::max(1, borrowed->threadCount()) : own->size(); }
};

struct Settings {
  int count = 0;  // 0 until it is first needed
  Threads threads;
  Team* team_of_parent = nullptr;  // only so that leak checkers see it
};

ForkSafeMutex settings_mutex;
Settings& settings = *new Settings;  // Never destroyed: static destructors may still launch work.

// A child has none of the team's threads, so it can neither use the team nor destroy it.
[[maybe_unused]] const int kForkWatched = pthread_atfork(nullptr, nullptr, [] {
  if (settings.threads.own) settings.team_of_parent = settings.threads.own.get();
  std::construct_at(&settings.threads.own);
});

Threads ThreadsForThisCaller() {
  const std::lock_guard lock(settings_mutex);
  if (settings.count == 0) {
    const std::optional<int> requested = EnvironmentInteger("FOOTHILL_NUM_THREADS", 1, kMaxThreads);
    settings.count = requested ? *requested : UsableCpuCount();
  }
  if (!settings.threads.own) settings.threads.own = std::make_shared<Team>(settings.count);
  return {settings.threads.own, ignores_borrowed_pool ? std::nullopt : settings.threads.borrowed};
}

// Hands chunks to whichever threads call Work.
class Loop {
 public:
  Loop(int64_t chunks, FunctionRef<void(int64_t)> body) : chunks_(chunks), body_(body) {
    handovers_.store(0, std::memory_order_release);
  }

  static void WorkOn(void* loop) noexcept { static_cast<Loop*>(loop)->Work(); }

  void Work() noexcept {
    handovers_.load(std::memory_order_acquire);
    const DefaultFloatMode float_mode;
    const bool was_inside = std::exchange(inside_loop, true);
    try {
      for (int64_t chunk = next_++; chunk < chunks_; chunk = next_++) body_(chunk);
    } catch (...) {
      next_ = chunks_;
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
    hwy::FlushStream();
    inside_loop = was_inside;
    handovers_.fetch_add(1, std::memory_order_release);
  }

  void Finish() const {
    handovers_.load(std::memory_order_acquire);
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  int64_t chunks_;
  FunctionRef<void(int64_t)> body_;
  // Repeats, where ThreadSanitizer can see it, the ordering that a borrowed pool gives.
  std::atomic<int> handovers_;
  std::atomic<int64_t> next_ = 0;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

void Share(Loop& loop, int64_t chunks) {
  const Threads threads = ThreadsForThisCaller();
  const int workers = static_cast<int>(std::min<int64_t>(threads.Count(), chunks));
  if (workers == 1) {
    loop.Work();
  } else if (threads.borrowed) {
    threads.borrowed->run(workers, Loop::WorkOn, &loop);
  } else {
    threads.own->Run(workers, Loop::WorkOn, &loop);
  }
}

}  // namespace

void ParallelFor(int64_t chunks, FunctionRef<void(int64_t)> body) {
  largest_chunk_count = std::max(largest_chunk_count, chunks);
  Loop loop(chunks, body);
  if (chunks <= 1 || inside_loop) {
    loop.Work();
  } else {
    Share(loop, chunks);
  }
  loop.Finish();
}

int64_t TakeLargestChunkCount() { return std::exchange(largest_chunk_count, 0); }

int ThreadCount() { return ThreadsForThisCaller().Count(); }

void SetThreadCount(int count) {
  Check(count >= 1 && count <= kMaxThreads, ACL_ERROR_INVALID_PARAM, "count is ", count,
        ", but must be from 1 to ", kMaxThreads);
  std::shared_ptr<Team> dismissed;  // Its threads are joined once the lock is released.
  const std::lock_guard lock(settings_mutex);
  settings.count = count;
  dismissed.swap(settings.threads.own);
}

void BorrowThreadPool(const foothillThreadPool* pool) {
  Check(pool == nullptr || (pool->threadCount != nullptr && pool->run != nullptr), ACL_ERROR_INVALID_PARAM,
        "pool needs both threadCount and run, but one is null");
  const std::lock_guard lock(settings_mutex);
  settings.threads.borrowed = pool != nullptr ? std::optional(*pool) : std::nullopt;
}

void IgnoreBorrowedPoolOnThisThread() { ignores_borrowed_pool = true; }

}  // namespace foothill
