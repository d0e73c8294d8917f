#pragma once

#include <cstdint>
#include <memory>

#include "runtime/diagnostics/task_details.h"
#include "runtime/queued_function.h"

namespace foothill {

namespace ordering {
struct OpenTask;
}

// A piece of a stream's work. One that is captured runs many times.
struct Task {
  const char* call;  // the C function that queued it; a string that is never freed
  QueuedFunction<> work;
  bool survives_discard = false;  // for tasks that others wait on
  // Memory that is neither device nor pinned may change before the task ends.
  bool writes_ordinary_memory = false;
  int64_t held_bytes = 0;                      // of data that `work` owns
  bool feeds_gpu = false;                      // The CUDA device refuses other tasks.
  std::shared_ptr<const TaskDetails> details;  // optional
  std::shared_ptr<ordering::OpenTask> open;    // The stream sets it.
};

}  // namespace foothill
