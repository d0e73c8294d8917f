#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "acl/acl_base.h"
#include "core/error.h"
#include "core/function_ref.h"
#include "runtime/accelerator.h"
#include "runtime/capture.h"
#include "runtime/diagnostics/observer.h"
#include "runtime/failure_slot.h"
#include "runtime/handle_table.h"
#include "runtime/progress.h"

namespace foothill {

// Runs tasks one after another. A task that throws does not stop later ones; the stream remembers the first
// failure until someone waits for it. On the CUDA device there is no thread: a task runs at once, and all it
// does is add to the GPU's queue.
class Stream {
 public:
  static constexpr HandleKind kKind = HandleKind::kStream;
  // A producer that is about this far ahead of the stream waits for it.
  static constexpr uint64_t kMostQueuedTasks = 4096;
  static constexpr int64_t kMostHeldBytes = 128 << 20;

  enum class Mode {
    kOnOwnThread,
    kOnCaller,     // The null stream: Enqueue runs the task, and throws what it throws.
    kOnAllCallers  // The host stream: the same, but callers do not wait for each other.
  };

  Stream(Mode mode, int32_t device, aclrtContext context);
  ~Stream();
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  const StreamIdentity& identity() const { return identity_; }
  int32_t device() const { return identity_.device; }
  aclrtContext context() const { return context_; }
  bool is_asynchronous() const { return !identity_.is_null_stream; }
  // Null on the CPU device.
  GpuQueue* gpu_queue() const { return gpu_queue_.get(); }

  // While it has a capture, tasks go there and do not run.
  std::shared_ptr<Capture> capture() const;
  void Join(std::shared_ptr<Capture> capture);
  // Whether tasks should come with their details.
  bool needs_details() const;

  // A task must not own its stream, nor wait for it. `on_accepted` runs once strict mode can no longer refuse
  // the task.
  void Enqueue(
      Task task, FunctionRef<void()> on_accepted = [] {});

  // Waits for what has been queued so far. False if the timeout came first.
  bool Drain(Progress::Timeout timeout = std::nullopt) const;
  // The same on behalf of the program, which may from then on rely on the work being done.
  bool Await(Progress::Timeout timeout = std::nullopt) const;

  bool HasOrdinaryMemoryWrites() const { return finished_.value() < last_ordinary_write_; }
  void WaitForOrdinaryMemoryWrites() const { finished_.WaitUntil(last_ordinary_write_); }
  // `bytes` is at most kMostHeldBytes.
  void WaitForRoomToHold(int64_t bytes) const;

  // Events share it, and may outlive the stream.
  const std::shared_ptr<FailureSlot>& failures() const { return failures_; }
  // Throws the remembered failure, if there is one, and forgets it.
  void ReportFailure();

  void DiscardQueuedTasks() { discarding_ = true; }
  // Drains the queue and ends the thread. A later Enqueue starts another.
  void Retire();

 private:
  void Serve();
  void Finish(Task&& queued);
  void Run(const Task& task) const;
  void FeedGpu(const Task& task) const;

  const Mode mode_;
  const StreamIdentity identity_;
  aclrtContext context_;
  const std::unique_ptr<GpuQueue> gpu_queue_;
  const std::shared_ptr<FailureSlot> failures_ = std::make_shared<FailureSlot>();

  std::atomic<bool> discarding_ = false;
  std::atomic<bool> was_ever_captured_ = false;
  mutable std::mutex capture_mutex_;
  std::shared_ptr<Capture> capture_;

  Progress queued_;
  Progress finished_;

  alignas(64) std::mutex entry_mutex_;  // orders callers, and guards worker_
  std::thread worker_;
  std::atomic<uint64_t> last_ordinary_write_ = 0;
  std::atomic<int64_t> held_bytes_ = 0;
  mutable std::atomic<uint64_t> burst_ = 0;  // the tasks queued since the program last waited

  alignas(64) std::mutex tasks_mutex_;
  std::vector<Task> tasks_;
};

}  // namespace foothill
