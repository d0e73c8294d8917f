#include "runtime/graph.h"

#include <algorithm>

#include "runtime/memory.h"

namespace foothill {

void Graph::CheckMemory() const {
  for (const Task& task : tasks_) {
    if (!task.details) continue;
    for (const Access& access : task.details->accesses) {
      if (!access.was_in_block) continue;
      const std::optional<MemoryBlock> block = FindBlock(reinterpret_cast<const void*>(access.address));
      const bool is_alive =
          block && !block->freed &&
          access.address + access.layout.LowestOffset() * access.element_size >= block->begin &&
          access.address + (access.layout.HighestOffset() + 1) * access.element_size <=
              block->begin + block->padded_size;
      Check(is_alive, ACL_ERROR_RT_PARAM_INVALID, "the memory of ", access.name, " in the recorded ",
            task.call, " has been freed or unmapped since");
    }
  }
}

// As on a stream, a failure does not stop later tasks.
void Graph::RunAll() const {
  FailureSlot failures;
  for (const Task& task : tasks_) {
    try {
      task.work();
    } catch (...) {
      failures.RememberCurrentError(task.call);
    }
  }
  failures.Report();
}

void Graph::Replay(Stream& stream) {
  Check(stream.device() == device_, ACL_ERROR_RT_STREAM_CONTEXT, "modelRI was captured on device ", device_,
        ", but stream belongs to device ", stream.device());
  if (const uint64_t releases = ReleaseCount(); releases != checked_at_) {
    CheckMemory();
    checked_at_ = releases;
  }
  if (!stream.needs_details()) {
    return stream.Enqueue(
        {.call = "aclmdlRIExecuteAsync",
         .work = [graph = shared_from_this()] { graph->RunAll(); },
         .writes_ordinary_memory = std::ranges::any_of(tasks_, &Task::writes_ordinary_memory)});
  }
  for (const Task& task : tasks_) stream.Enqueue(task);
}

}  // namespace foothill
