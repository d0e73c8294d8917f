#pragma once

#include <memory>
#include <mutex>

#include "runtime/handle_table.h"
#include "runtime/stream.h"

namespace foothill {

// Marks a place in a stream. Each call refers to the record that is the latest when the call is made, and
// whoever waits for a record inherits a failure that its stream had by then.
class Event {
 public:
  static constexpr HandleKind kKind = HandleKind::kEvent;

  void Record(Stream& stream);
  void Reset();

  void Synchronize() const;
  void MakeStreamWait(Stream& stream) const;

  bool IsComplete() const;
  // Throws the failure that the latest record has found, if it has been reached.
  void ReportFailure() const;
  bool HasWaitingStreams() const;

  static float MillisecondsBetween(const Event& start, const Event& end);

 private:
  struct Mark;

  std::shared_ptr<const Mark> Latest(bool may_be_in_open_capture = false) const;

  mutable std::mutex mutex_;
  std::shared_ptr<const Mark> latest_;
  mutable std::shared_ptr<const Mark> awaited_on_gpu_;                      // by the latest wait
  const std::shared_ptr<char> waiting_streams_ = std::make_shared<char>();  // Each queued wait holds a copy.
};

}  // namespace foothill
