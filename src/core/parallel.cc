#include "core/parallel.h"

#include <hwy/cache_control.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "core/error.h"
#include "core/float_mode.h"
#include "core/machine.h"

namespace foothill {
namespace {

constexpr int kMaxThreads = 1024;

thread_local bool inside_loop = false;
thread_local bool ignores_borrowed_pool = false;

// One arena serves every stream, so that together they use no more threads than were asked for.
class Team {
 public:
  explicit Team(int size) : size_(size), arena_(size) {
    // The limit is process-wide, so it is only ever raised, and only on request.
    if (size > tbb::info::default_concurrency())
      limit_.emplace(tbb::global_control::max_allowed_parallelism, size);
  }

  int size() const { return size_; }

  void Run(int workers, FunctionRef<void()> work) {
    arena_.execute([&] {
      // A waiting thread must not pick up another stream's loop, which could hold up its own stream for long.
      tbb::this_task_arena::isolate([&] {
        tbb::parallel_for(
            0, workers, [&](int) { work(); }, tbb::simple_partitioner());
      });
    });
  }

 private:
  int size_;
  std::optional<tbb::global_control> limit_;
  tbb::task_arena arena_;
};

struct Threads {
  std::shared_ptr<Team> own;
  std::optional<foothillThreadPool> borrowed;

  int Count() const { return borrowed ? std::max(1, borrowed->threadCount()) : own->size(); }
};

struct Settings {
  std::mutex mutex;
  Threads threads;
};

Settings& TheSettings() {
  static auto* settings = new Settings;  // Never destroyed: static destructors may still launch work.
  return *settings;
}

Threads ThreadsForThisCaller() {
  Settings& settings = TheSettings();
  const std::lock_guard lock(settings.mutex);
  if (!settings.threads.own) {
    const std::optional<int> requested = EnvironmentInteger("FOOTHILL_NUM_THREADS", 1, kMaxThreads);
    settings.threads.own = std::make_shared<Team>(requested ? *requested : UsableCpuCount());
  }
  return {settings.threads.own, ignores_borrowed_pool ? std::nullopt : settings.threads.borrowed};
}

// Hands chunks to whichever threads call Work.
class Loop {
 public:
  Loop(int64_t chunks, FunctionRef<void(int64_t)> body) : chunks_(chunks), body_(body) {}

  void Work() noexcept {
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
  }

  void RethrowFailure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  int64_t chunks_;
  FunctionRef<void(int64_t)> body_;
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
    threads.borrowed->run(
        workers, [](void* context) { static_cast<Loop*>(context)->Work(); }, &loop);
  } else {
    threads.own->Run(workers, [&] { loop.Work(); });
  }
}

}  // namespace

void ParallelFor(int64_t chunks, FunctionRef<void(int64_t)> body) {
  Loop loop(chunks, body);
  if (chunks <= 1 || inside_loop) {
    loop.Work();
  } else {
    Share(loop, chunks);
  }
  loop.RethrowFailure();
}

int ThreadCount() { return ThreadsForThisCaller().Count(); }

void SetThreadCount(int count) {
  Check(count >= 1 && count <= kMaxThreads, ACL_ERROR_INVALID_PARAM, "count is ", count,
        ", but must be from 1 to ", kMaxThreads);
  const std::lock_guard lock(TheSettings().mutex);
  TheSettings().threads.own = std::make_shared<Team>(count);
}

void BorrowThreadPool(const foothillThreadPool* pool) {
  Check(pool == nullptr || (pool->threadCount != nullptr && pool->run != nullptr), ACL_ERROR_INVALID_PARAM,
        "pool needs both threadCount and run, but one is null");
  const std::lock_guard lock(TheSettings().mutex);
  TheSettings().threads.borrowed = pool != nullptr ? std::optional(*pool) : std::nullopt;
}

void IgnoreBorrowedPoolOnThisThread() { ignores_borrowed_pool = true; }

}  // namespace foothill
