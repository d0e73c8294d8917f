#include "runtime/capture.h"

#include <algorithm>

#include "core/error.h"
#include "runtime/memory.h"

namespace foothill {

void Capture::Add(uint64_t stream, Task task) {
  RecordedTask recorded{std::move(task)};
  for (size_t i = 0; recorded.task.details && i < recorded.task.details->accesses.size(); ++i) {
    const Access& access = recorded.task.details->accesses[i];
    const auto* address = reinterpret_cast<const void*>(access.address);
    if (FindBlock(address)) recorded.uses.push_back({&access, KeepAddressesOf(address)});
  }
  const std::lock_guard lock(mutex_);
  size_t& count = members_[stream][stream];
  tasks_.push_back(std::move(recorded));
  ++count;
}

Capture::Position Capture::PositionOf(uint64_t stream) {
  const std::lock_guard lock(mutex_);
  return members_[stream];
}

void Capture::Follow(uint64_t stream, const Position& position) {
  const std::lock_guard lock(mutex_);
  Position& own = members_[stream];
  for (const auto& [other, count] : position) own[other] = std::max(own[other], count);
}

std::vector<RecordedTask> Capture::End() {
  const std::lock_guard lock(mutex_);
  has_ended_ = true;
  std::vector<RecordedTask> tasks = std::move(tasks_);
  Position& reached = members_[origin_];
  for (auto& [stream, position] : members_) {
    Check(reached[stream] == position[stream], ACL_ERROR_RT_STREAM_UNJOINED, "stream ", stream,
          " joined the capture, but the stream that began it has not waited for its work; the capture is "
          "dropped");
  }
  return tasks;
}

}  // namespace foothill
