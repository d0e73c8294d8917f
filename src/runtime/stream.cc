#include "runtime/stream.h"

#include <pthread.h>

#include <utility>

#include "core/parallel.h"
#include "runtime/device.h"
#include "runtime/diagnostics/ordering.h"
#include "runtime/diagnostics/settings.h"

namespace foothill {

namespace {
thread_local bool is_worker_thread = false;

// Created streams count from 1, as people would; null streams are numbered out of their way.
std::atomic<uint64_t> next_number = 1;
std::atomic<uint64_t> next_null_number = 1000000000;
}  // namespace

Stream::Stream(Mode mode, int32_t device, aclrtContext context)
    : identity_{(mode == Mode::kOnCaller ? next_null_number : next_number)++, device,
                mode == Mode::kOnCaller},
      context_(context),
      gpu_queue_(UsesCuda() ? CurrentAccelerator()->NewQueue(GpuOf(device)) : nullptr) {}

bool Stream::IsWorkerThread() { return is_worker_thread; }

void Stream::Enqueue(Task task, FunctionRef<void()> on_accepted) {
  const Diagnostics& diagnostics = Diagnostics::Get();
  if (gpu_queue_ && !task.feeds_gpu) RequireCpuDevice("work for the host, such as an Ascend C kernel,");
  std::unique_lock entry(entry_mutex_);
  if (!gpu_queue_ && is_asynchronous() && !worker_.joinable()) worker_ = std::thread([this] { Serve(); });
  if (task.details) ordering::Queue(identity_, task.call, task.details->accesses);
  on_accepted();
  if (gpu_queue_) return FeedGpu(task);
  if (!is_asynchronous()) return Run(task);

  const bool writes_ordinary_memory = task.writes_ordinary_memory;
  {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
  }
  queued_.Advance();
  if (writes_ordinary_memory) last_ordinary_write_ = queued_.value();
  entry.unlock();
  // Not Await: strict mode should still report what would go wrong without this variable.
  if (diagnostics.blocking && Drain()) ReportFailure();
}

bool Stream::Await(Progress::Timeout timeout) const {
  if (!Drain(timeout)) return false;
  ordering::HostWaited(ordering::HorizonOf(identity_.number));
  return true;
}

void Stream::Run(const Task& task) const {
  if (!Diagnostics::Get().observes_tasks()) return task.work();
  RunObserved(identity_, task.call, task.details.get(), task.work);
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

void Stream::Serve() {
  pthread_setname_np(pthread_self(), "foothill-stream");
  is_worker_thread = true;
  IgnoreBorrowedPoolOnThisThread();
  for (bool serving = true; serving; finished_.Advance()) {
    queued_.WaitUntil(finished_.value() + 1);
    std::unique_lock lock(mutex_);
    serving = !tasks_.empty();
    if (!serving) continue;
    const Task task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    try {
      if (!discarding_ || task.survives_discard) Run(task);
    } catch (...) {
      RememberCurrentError(task.call);
    }
  }
}

void Stream::RememberCurrentError(const char* call) {
  const std::lock_guard lock(mutex_);
  if (failure_) return;
  try {
    const Error error = CurrentError();
    failure_.emplace(error.code(), Concat("work queued by ", call, " failed: ", error.what()));
  } catch (const std::bad_alloc&) {
    failure_ = CurrentError();
  }
}

std::optional<Error> Stream::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
}

void Stream::ReportFailure() {
  if (gpu_queue_) return gpu_queue_->ReportFailure();
  const std::lock_guard lock(mutex_);
  if (std::optional<Error> failure = std::exchange(failure_, std::nullopt)) throw *std::move(failure);
}

std::shared_ptr<Stream> ResolveStream(aclrtStream handle) {
  if (handle == nullptr) return CurrentContext()->null_stream;
  const auto context = CurrentOrResetContext();
  auto stream = handles::Find<Stream>("stream", handle);
  Check(stream->device() == context->device, ACL_ERROR_RT_STREAM_CONTEXT, "stream belongs to device ",
        stream->device(), ", but the current device is ", context->device);
  Check(stream->context() == context->handle, ACL_ERROR_RT_STREAM_CONTEXT,
        "stream was created in another context than the current one");
  return stream;
}

}  // namespace foothill
