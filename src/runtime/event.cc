#include "runtime/event.h"

#include <chrono>
#include <optional>

#include "runtime/diagnostics/ordering.h"

namespace foothill {

struct Event::Mark {
  bool IsReached() const { return reached.value() > 0; }

  void Wait() const {
    reached.WaitUntil(1);
    if (failure) throw Error(*failure);
  }

  ordering::Horizon horizon;
  Progress reached;
  // Both are set before `reached` advances.
  std::chrono::steady_clock::time_point time;
  std::optional<Error> failure;
};

void Event::Record(Stream& stream) {
  auto mark = std::make_shared<Mark>();
  mark->horizon = ordering::HorizonOf(stream.identity().number);
  const auto reach = [mark, &stream] {
    mark->time = std::chrono::steady_clock::now();
    try {
      mark->failure = stream.failure();
    } catch (const std::bad_alloc&) {
      mark->failure = CurrentError();
    }
    mark->reached.Advance();
  };
  stream.Enqueue({.call = "aclrtRecordEvent", .work = reach, .survives_discard = true});
  const std::lock_guard lock(mutex_);
  latest_ = std::move(mark);
}

void Event::Reset() {
  const std::lock_guard lock(mutex_);
  latest_ = nullptr;
}

std::shared_ptr<const Event::Mark> Event::Latest() const {
  const std::lock_guard lock(mutex_);
  return latest_;
}

void Event::Synchronize() const {
  const auto mark = Latest();
  if (!mark) return;
  ordering::HostWaited(mark->horizon);
  mark->Wait();
}

void Event::MakeStreamWait(Stream& stream) const {
  if (auto mark = Latest()) {
    stream.is_asynchronous() ? ordering::StreamWaits(stream.identity().number, mark->horizon)
                             : ordering::HostWaited(mark->horizon);
    stream.Enqueue(
        {"aclrtStreamWaitEvent", [mark = std::move(mark), waiting = waiting_streams_] { mark->Wait(); }});
  }
}

bool Event::IsComplete() const {
  const auto mark = Latest();
  if (mark == nullptr) return true;
  if (!mark->IsReached()) return false;
  ordering::HostWaited(mark->horizon);
  return true;
}

float Event::MillisecondsBetween(const Event& start, const Event& end) {
  const auto time_of = [](const char* name, const Event& event) {
    const auto mark = event.Latest();
    Check(mark != nullptr, ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, name, " has not been recorded");
    Check(mark->IsReached(), ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, name,
          " has not completed; synchronise on it first");
    return mark->time;
  };
  const auto start_time = time_of("startEvent", start);
  const auto end_time = time_of("endEvent", end);
  Check(end_time >= start_time, ACL_ERROR_RT_EVENT_TIMESTAMP_REVERSAL,
        "endEvent completed before startEvent");
  return std::chrono::duration<float, std::milli>(end_time - start_time).count();
}

}  // namespace foothill
