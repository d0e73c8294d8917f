#include "core/parallel.h"

#include <hwy/cache_control.h>
#include <pthread.h>

#include <array>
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

// Hands chunks to whichever threads call Work. Each starts on a share of its own, the same from one loop to
// the next, so that it finds in its cache what it last touched. Then it helps with the other shares.
class Loop {
 public:
  Loop(int64_t chunks, int workers, FunctionRef<void(int64_t)> body)
      : chunks_(chunks), share_count_(std::min(workers, kMostShares)), body_(body) {
    for (int share = 0; share < share_count_; ++share) shares_[share].next = StartOf(share);
    handovers_.store(0, std::memory_order_release);
  }

  static void WorkOn(void* loop) noexcept { static_cast<Loop*>(loop)->Work(); }

  void Work() noexcept {
    handovers_.load(std::memory_order_acquire);
    const DefaultFloatMode float_mode;
    const bool was_inside = std::exchange(inside_loop, true);
    try {
      const int own = OwnShare();
      for (int i = 0; i < share_count_; ++i) WorkOnShare((own + i) % share_count_);
    } catch (...) {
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
  static constexpr int kMostShares = 16;

  struct alignas(64) Share {
    int64_t next;  // Atomic through atomic_ref, so that a small call need not initialise every share.
  };

  int64_t StartOf(int share) const {
    return share == share_count_ ? chunks_ : chunks_ / share_count_ * share;
  }

  int OwnShare() const {
    static std::atomic<unsigned> helpers_seen = 0;
    if (share_count_ == 1 || pthread_equal(pthread_self(), caller_) != 0) return 0;
    thread_local const unsigned seat = helpers_seen++;
    return 1 + static_cast<int>(seat % (share_count_ - 1));
  }

  void WorkOnShare(int share) {
    const std::atomic_ref next(shares_[share].next);
    const int64_t end = StartOf(share + 1);
    while (!failed_ && next < end) {
      if (const int64_t chunk = next++; chunk < end) body_(chunk);
    }
  }

  std::array<Share, kMostShares> shares_;
  int64_t chunks_;
  int share_count_;
  pthread_t caller_ = pthread_self();
  FunctionRef<void(int64_t)> body_;
  // Repeats, where ThreadSanitizer can see it, the ordering that a borrowed pool gives.
  std::atomic<int> handovers_;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void ParallelFor(int64_t chunks, FunctionRef<void(int64_t)> body) {
  largest_chunk_count = std::max(largest_chunk_count, chunks);
  const bool may_share = chunks > 1 && !inside_loop;
  const Threads threads = may_share ? ThreadsForThisCaller() : Threads();
  const int workers = may_share ? static_cast<int>(std::min<int64_t>(threads.Count(), chunks)) : 1;
  Loop loop(chunks, workers, body);
  if (workers == 1) {
    loop.Work();
  } else if (threads.borrowed) {
    threads.borrowed->run(workers, Loop::WorkOn, &loop);
  } else {
    threads.own->Run(workers, Loop::WorkOn, &loop);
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

void SpareCoreForProgram(bool is_busy) {
  std::unique_lock lock(settings_mutex);
  const std::shared_ptr<Team> team = settings.threads.own;
  lock.unlock();
  if (team) team->SpareCore(is_busy);
}

void BorrowThreadPool(const foothillThreadPool* pool) {
  Check(pool == nullptr || (pool->threadCount != nullptr && pool->run != nullptr), ACL_ERROR_INVALID_PARAM,
        "pool needs both threadCount and run, but one is null");
  const std::lock_guard lock(settings_mutex);
  settings.threads.borrowed = pool != nullptr ? std::optional(*pool) : std::nullopt;
}

void IgnoreBorrowedPoolOnThisThread() { ignores_borrowed_pool = true; }

}  // namespace foothill
