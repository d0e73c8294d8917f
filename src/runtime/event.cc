#include "runtime/event.h"

#include <chrono>
#include <optional>

#include "runtime/device.h"
#include "runtime/diagnostics/ordering.h"

namespace foothill {

struct Event::Mark {
  bool IsReached() const { return on_gpu ? on_gpu->IsReached() : reached.value() > 0; }

  void Wait() const {
    if (on_gpu) return on_gpu->Wait();
    reached.WaitUntil(1);
    ReportFailure();
  }

  void ReportFailure() const {
    if (reached.value() > 0 && failure) failures->PassOn(*failure);
  }

  float MillisecondsSince(const Mark& start) const {
    if (on_gpu) return on_gpu->MillisecondsSince(*start.on_gpu);
    return std::chrono::duration<float, std::milli>(time - start.time).count();
  }

  // A record in a capture only links that capture's streams, and is never reached.
  std::shared_ptr<Capture> capture;
  Capture::Position position;
  ordering::Horizon horizon;
  std::unique_ptr<GpuMark> on_gpu;  // On the CUDA device it replaces what follows.
  Progress reached;
  std::shared_ptr<FailureSlot> failures;
  bool follows_ordinary_memory_writes = false;
  // Both are set before `reached` advances.
  std::chrono::steady_clock::time_point time;
  std::optional<FailureSlot::Failure> failure;
};

void Event::Record(Stream& stream) {
  auto mark = std::make_shared<Mark>();
  mark->horizon = ordering::HorizonOf(stream.identity().number);
  mark->failures = stream.failures();
  mark->follows_ordinary_memory_writes = stream.HasOrdinaryMemoryWrites();
  const auto reach = [mark, &stream] {
    if (GpuQueue* queue = stream.gpu_queue()) {
      mark->on_gpu = queue->Mark();
      return;
    }
    mark->time = std::chrono::steady_clock::now();
    mark->failure = mark->failures->Peek();
    mark->reached.Advance();
  };
  mark->capture = stream.capture();
  if (mark->capture) {
    mark->position = mark->capture->PositionOf(stream.identity().number);
  } else {
    stream.Enqueue({.call = "aclrtRecordEvent", .work = reach, .survives_discard = true, .feeds_gpu = true});
  }
  const std::lock_guard lock(mutex_);
  latest_ = std::move(mark);
}

void Event::Reset() {
  const std::lock_guard lock(mutex_);
  latest_ = nullptr;
}

std::shared_ptr<const Event::Mark> Event::Latest(bool may_be_in_open_capture) const {
  const std::lock_guard lock(mutex_);
  Check(!latest_ || !latest_->capture || (may_be_in_open_capture && !latest_->capture->has_ended()),
        ACL_ERROR_RT_EVENT_CAPTURED,
        "the event was recorded during a capture, so only a stream can wait for it, and only until that "
        "capture ends");
  return latest_;
}

void Event::Synchronize() const {
  const auto mark = Latest();
  if (!mark || KernelScope::IsActive()) return;
  ordering::HostWaited(mark->horizon);
  mark->Wait();
}

void Event::MakeStreamWait(Stream& stream) const {
  if (auto mark = Latest(true)) {
    if (mark->capture) {
      stream.Join(mark->capture);
      return mark->capture->Follow(stream.identity().number, mark->position);
    }
    stream.is_asynchronous() ? ordering::StreamWaits(stream.identity().number, mark->horizon)
                             : ordering::HostWaited(mark->horizon);
    GpuQueue* queue = stream.gpu_queue();
    const auto wait = [mark, queue, waiting = waiting_streams_] {
      queue != nullptr ? queue->WaitFor(*mark->on_gpu) : mark->Wait();
    };
    stream.Enqueue({.call = "aclrtStreamWaitEvent",
                    .work = wait,
                    .writes_ordinary_memory = mark->follows_ordinary_memory_writes && !mark->IsReached(),
                    .feeds_gpu = true});
    if (queue == nullptr) return;
    const std::lock_guard lock(mutex_);
    awaited_on_gpu_ = std::move(mark);
  }
}

bool Event::HasWaitingStreams() const {
  const std::lock_guard lock(mutex_);
  return awaited_on_gpu_ ? !awaited_on_gpu_->IsReached() : waiting_streams_.use_count() > 1;
}

bool Event::IsComplete() const {
  const auto mark = Latest();
  if (mark == nullptr || KernelScope::IsActive()) return true;
  if (!mark->IsReached()) return false;
  ordering::HostWaited(mark->horizon);
  return true;
}

void Event::ReportFailure() const {
  if (const auto mark = Latest()) mark->ReportFailure();
}

float Event::MillisecondsBetween(const Event& start, const Event& end) {
  const auto reached = [](const char* name, const Event& event) {
    auto mark = event.Latest();
    Check(mark != nullptr, ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, name, " has not been recorded");
    Check(mark->IsReached(), ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, name,
          " has not completed; synchronise on it first");
    mark->ReportFailure();
    return mark;
  };
  const auto start_mark = reached("startEvent", start);
  const float milliseconds = reached("endEvent", end)->MillisecondsSince(*start_mark);
  Check(milliseconds >= 0, ACL_ERROR_RT_EVENT_TIMESTAMP_REVERSAL, "endEvent completed before startEvent");
  return milliseconds;
}

}  // namespace foothill
