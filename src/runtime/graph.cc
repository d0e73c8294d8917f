#include "runtime/graph.h"

#include <algorithm>
#include <cstdio>

#include "runtime/diagnostics/settings.h"
#include "runtime/memory.h"

namespace foothill {

namespace {

bool IsAllocated(const Access& access) {
  const std::optional<MemoryBlock> block = FindBlock(reinterpret_cast<const void*>(access.address));
  return block && !block->freed && FirstByte(access.view()) >= block->begin &&
         LastByte(access.view()) < block->begin + block->padded_size;
}

}  // namespace

// llama.cpp frees scratch buffers that its graphs still use. What a graph writes before it reads is therefore
// let through with a warning.
void Graph::CheckMemory() const {
  std::vector<PlacedView> rewritten;
  std::string warning;
  for (const auto& [task, uses] : tasks_) {
    const auto earlier = std::ssize(rewritten);
    for (const auto& [access, kept_addresses] : uses) {
      if (IsAllocated(*access)) continue;
      const PlacedView view = access->view();
      const bool is_scratch =
          access->writes || std::any_of(rewritten.begin(), rewritten.begin() + earlier,
                                        [&](const PlacedView& written) { return Overlap(written, view); });
      warning = Concat("the memory of ", access->name, " in the recorded ", task.call,
                       " has been freed or unmapped since");
      Check(is_scratch && kept_addresses && !Diagnostics::Get().strict, ACL_ERROR_RT_PARAM_INVALID, warning);
      if (access->writes) rewritten.push_back(view);
    }
  }
  static std::atomic<bool> warned = false;
  if (!warning.empty() && !warned.exchange(true))
    std::fprintf(stderr, "foothill: warning: aclmdlRIExecuteAsync: %s\n", warning.c_str());
}

// As on a stream, a failure does not stop later tasks.
void Graph::RunAll() const {
  FailureSlot failures;
  for (const auto& [task, uses] : tasks_) {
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
         .writes_ordinary_memory = std::ranges::any_of(
             tasks_, [](const RecordedTask& recorded) { return recorded.task.writes_ordinary_memory; })});
  }
  for (const RecordedTask& recorded : tasks_) stream.Enqueue(recorded.task);
}

}  // namespace foothill
