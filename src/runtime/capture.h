#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <vector>

#include "runtime/task.h"

namespace foothill {

struct RecordedTask {
  // An access to memory whose end Foothill can see.
  struct Use {
    const Access* access;                        // in the task's details
    std::shared_ptr<const void> kept_addresses;  // null for virtual memory
  };

  Task task;
  std::vector<Use> uses;
};

// The work of streams that are being recorded, in the order of the calls, which respects every wait. A stream
// joins by waiting for an event that a member recorded. Streams are given by their numbers.
class Capture {
 public:
  // For each stream, how many of its tasks come before some point.
  using Position = std::map<uint64_t, size_t>;

  explicit Capture(uint64_t origin) : origin_(origin) {}

  uint64_t origin() const { return origin_; }
  bool has_ended() const { return has_ended_; }

  void Add(uint64_t stream, Task task);
  Position PositionOf(uint64_t stream);
  void Follow(uint64_t stream, const Position& position);

  // Both release every member. End fails if the origin has not waited for all of the others' work.
  std::vector<RecordedTask> End();
  void Abandon() { has_ended_ = true; }

 private:
  const uint64_t origin_;
  std::atomic<bool> has_ended_ = false;
  std::mutex mutex_;
  std::vector<RecordedTask> tasks_;
  std::map<uint64_t, Position> members_;
};

}  // namespace foothill
