// Built without ThreadSanitizer, which cannot see how the system's oneTBB synchronises. core/parallel.cc
// shows it the orderings that matter.
#include "core/team.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <optional>

#include "core/machine.h"

namespace foothill {

struct Team::Arena {
  explicit Arena(int size) : slots(size) {
    // The limit is process-wide, so it is only ever raised, and only on request.
    if (size > UsableCpuCount(CgroupLimits()))
      limit.emplace(tbb::global_control::max_allowed_parallelism, size);
    slots.initialize();
  }

  std::optional<tbb::global_control> limit;
  tbb::task_arena slots;
};

Team::Team(int size) {
  // If an allocation fails while oneTBB starts, every later call into it waits for that start for ever.
  static std::atomic<bool> start_failed = false;
  if (size == 1 || start_failed) return;
  try {
    arena_ = std::make_unique<Arena>(size);
    size_ = size;
  } catch (...) {
    start_failed = true;
    throw;
  }
}

Team::~Team() = default;

void Team::Run(int workers, void (*work)(void*), void* context) {
  arena_->slots.execute([&] {
    // A waiting thread must not pick up another stream's loop, which could hold up its own stream for long.
    tbb::this_task_arena::isolate([&] {
      tbb::parallel_for(
          0, workers, [&](int) { work(context); }, tbb::simple_partitioner());
    });
  });
}

}  // namespace foothill
