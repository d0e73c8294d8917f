#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "runtime/stream.h"

namespace foothill {

// What a capture recorded: tasks that were checked and planned once, and run many times.
class Graph : public std::enable_shared_from_this<Graph> {
 public:
  static constexpr HandleKind kKind = HandleKind::kGraph;

  Graph(int32_t device, std::vector<RecordedTask> tasks) : device_(device), tasks_(std::move(tasks)) {}

  void Replay(Stream& stream);

 private:
  void CheckMemory() const;
  void RunAll() const;

  const int32_t device_;
  const std::vector<RecordedTask> tasks_;
  std::atomic<uint64_t> checked_at_ = UINT64_MAX;  // the ReleaseCount
};

}  // namespace foothill
