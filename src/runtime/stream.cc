#include "runtime/stream.h"

#include <utility>

#include "core/parallel.h"
#include "core/thread.h"
#include "runtime/device.h"
#include "runtime/diagnostics/ordering.h"
#include "runtime/diagnostics/settings.h"

namespace foothill {

namespace {
// A program that has queued this many tasks without waiting is taken to be busy queueing more.
constexpr uint64_t kLongBurst = 16;

// Created streams count from 1, as people would; null streams are numbered out of their way.
std::atomic<uint64_t> next_number = 1;
std::atomic<uint64_t> next_null_number = 1000000000;
}  // namespace

Stream::Stream(Mode mode, int32_t device, aclrtContext context)
    : mode_(mode),
      identity_{(mode == Mode::kOnOwnThread ? next_number : next_null_number)++, device,
                mode != Mode::kOnOwnThread},
      context_(context),
      gpu_queue_(UsesCuda() ? CurrentAccelerator()->NewQueue(GpuOf(device)) : nullptr) {}

Stream::~Stream() {
  if (const auto open = capture(); open && open->origin() == identity_.number) open->Abandon();
  Retire();
  failures_->PrintUnlessTold();
}

std::shared_ptr<Capture> Stream::capture() const {
  if (!was_ever_captured_) return nullptr;
  const std::lock_guard lock(capture_mutex_);
  return capture_->has_ended() ? nullptr : capture_;
}

void Stream::Join(std::shared_ptr<Capture> capture) {
  RequireCpuDevice("graph capture");
  Check(is_asynchronous(), ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
        "stream is the null stream, but only one from aclrtCreateStream can be captured");
  const std::lock_guard lock(capture_mutex_);
  Check(!capture_ || capture_ == capture || capture_->has_ended(), ACL_ERROR_RT_STREAM_CAPTURED,
        "stream is already being captured");
  capture_ = std::move(capture);
  was_ever_captured_ = true;
}

bool Stream::needs_details() const { return Diagnostics::Get().needs_task_details() || capture(); }

void Stream::Enqueue(Task task, FunctionRef<void()> on_accepted) {
  const Diagnostics& diagnostics = Diagnostics::Get();
  if (gpu_queue_ && !task.feeds_gpu) RequireCpuDevice("work for the host, such as an Ascend C kernel,");
  if (const auto open = capture()) {
    on_accepted();
    return open->Add(identity_.number, std::move(task));
  }
  std::unique_lock entry(entry_mutex_, std::defer_lock);
  if (mode_ != Mode::kOnAllCallers) entry.lock();
  if (!gpu_queue_ && is_asynchronous() && !worker_.joinable())
    worker_ = StartThread("foothill-stream", [this] { Serve(); });
  if (task.details && task.details->finds_accesses) {
    task.open = ordering::QueueOpen(identity_);
  } else if (task.details) {
    ordering::Queue(identity_, task.call, task.details->accesses);
  }
  on_accepted();
  if (gpu_queue_) return FeedGpu(task);
  if (!is_asynchronous()) return Run(task);

  const uint64_t turn = queued_.value() + 1;
  // Not at every turn: reading the count would take its cache line from the stream's thread.
  if (turn % kLongBurst == 1 && turn > kMostQueuedTasks - kLongBurst)
    finished_.WaitUntil(turn + kLongBurst - 1 - kMostQueuedTasks);
  {
    const std::lock_guard lock(tasks_mutex_);
    const Task& queued = tasks_.emplace_back(std::move(task));
    if (queued.held_bytes > 0) held_bytes_ += queued.held_bytes;
    if (queued.writes_ordinary_memory) last_ordinary_write_ = turn;
    queued_.Advance();  // Under the lock, so that no task finishes before it is counted.
  }
  entry.unlock();
  if (++burst_ % kLongBurst == 0) SpareCoreForProgram(true);
  // Not Await: strict mode should still report what would go wrong without this variable.
  if (diagnostics.blocking && Drain()) ReportFailure();
}

bool Stream::Drain(Progress::Timeout timeout) const {
  if (gpu_queue_) return gpu_queue_->Drain(timeout);
  if (burst_.exchange(0) >= kLongBurst) SpareCoreForProgram(false);
  return KernelScope::IsActive() || finished_.WaitUntil(queued_.value(), timeout);
}

void Stream::WaitForRoomToHold(int64_t bytes) const {
  for (uint64_t done = finished_.value(); held_bytes_ + bytes > kMostHeldBytes; ++done)
    finished_.WaitUntil(done + 1);
}

bool Stream::Await(Progress::Timeout timeout) const {
  if (!Drain(timeout)) return false;
  ordering::HostWaited(ordering::HorizonOf(identity_.number));
  return true;
}

void Stream::Run(const Task& task) const {
  const auto run = [&] {
    if (!Diagnostics::Get().observes_tasks()) return task.work();
    RunObserved(identity_, task.call, task.details.get(), task.work);
  };
  task.open ? ordering::RunOpen(*task.open, run) : run();
}

void Stream::FeedGpu(const Task& task) const {
  const Diagnostics& diagnostics = Diagnostics::Get();
  // The log and the trace wait too, or they would time only the launch.
  if (is_asynchronous() && !diagnostics.blocking && !diagnostics.observes_tasks()) return task.work();
  Run({.call = task.call,
       .work =
           [&] {
             task.work();
             gpu_queue_->Drain(std::nullopt);
             gpu_queue_->ReportFailure();
           },
       .details = task.details});
}

void Stream::Retire() {
  const std::lock_guard entry(entry_mutex_);
  if (gpu_queue_) Drain();
  if (!worker_.joinable()) return;
  queued_.Advance();  // A turn with no task behind it tells the worker to stop.
  worker_.join();
}

// It is started inside a C call, and so inherits the default floating-point mode.
void Stream::Serve() {
  IgnoreBorrowedPoolOnThisThread();
  // It takes all that is queued at once, so that it seldom touches what the program's thread is writing.
  for (std::vector<Task> batch;; batch.clear()) {
    queued_.WaitUntil(finished_.value() + 1);
    {
      const std::lock_guard lock(tasks_mutex_);
      batch.swap(tasks_);
    }
    if (batch.empty()) return finished_.Advance();
    for (Task& task : batch) {
      Finish(std::move(task));
      finished_.Advance();
    }
  }
}

void Stream::Finish(Task&& queued) {
  const Task task = std::move(queued);  // What it holds is released before it counts as finished.
  try {
    if (!discarding_ || task.survives_discard) Run(task);
  } catch (...) {
    failures_->RememberCurrentError(task.call);
  }
  if (task.held_bytes > 0) held_bytes_ -= task.held_bytes;
}

void Stream::ReportFailure() { gpu_queue_ ? gpu_queue_->ReportFailure() : failures_->Report(); }

}  // namespace foothill
