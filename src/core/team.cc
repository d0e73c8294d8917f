// Built without ThreadSanitizer, which cannot see how the system's oneTBB synchronises. core/parallel.cc
// shows it the orderings that matter.
#include "core/team.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <optional>

namespace foothill {

struct Team::Arena {
  explicit Arena(int size) : slots(size) {
    // The limit is process-wide, so it is only ever raised, and only on request.
    if (size > tbb::info::default_concurrency())
      limit.emplace(tbb::global_control::max_allowed_parallelism, size);
  }

  std::optional<tbb::global_control> limit;
  tbb::task_arena slots;
};

Team::Team(int size) : size_(size), arena_(std::make_unique<Arena>(size)) {}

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
