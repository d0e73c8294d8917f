#include "runtime/diagnostics/ordering.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>
#include <set>
#include <utility>

#include "core/error.h"
#include "core/fork_safe_mutex.h"
#include "runtime/diagnostics/pending_uses.h"
#include "runtime/diagnostics/settings.h"

namespace foothill::ordering {

struct OpenTask {
  ~OpenTask();
  bool IsBefore(const Horizon& later) const {
    const auto known = later.find(stream);
    return known != later.end() && known->second >= number;
  }

  uint64_t stream;
  bool is_on_null_stream;
  uint64_t number;
  Horizon horizon;
  std::map<uint64_t, PendingUses> rivals;  // By stream; the host is kHost.
  bool is_overdue = false;
};

namespace {

constexpr int32_t kCode = ACL_ERROR_RT_PARAM_INVALID;

constexpr uint64_t kHost = 0;
constexpr const char* kOrderStreams = "order the two streams with aclrtRecordEvent and aclrtStreamWaitEvent";
constexpr const char* kWaitOnHost = "the card would not wait for it, so call aclrtSynchronizeStream first";

struct Ledger {
  ForkSafeMutex mutex;
  uint64_t last_task = 0;
  std::map<uint64_t, Horizon> horizons;
  std::map<uint64_t, PendingUses> pending;  // for each stream, the uses that the host has not waited for
  std::map<uint64_t, std::map<uint64_t, OpenTask*>> open;  // by stream and number
  std::condition_variable task_closed;
  std::set<std::string> names;
};

thread_local OpenTask* running_task = nullptr;

Ledger& the_ledger = *new Ledger;  // Never destroyed: calls may come from static destructors.

const char* Verb(const Access& access) { return access.writes ? "writes" : "reads"; }

// Calls refuse(stream, use) for a conflicting use that `ordered` does not cover.
template <class Refuse>
void FindConflict(const Ledger& ledger, const Access& access, const Horizon& ordered, const Refuse& refuse) {
  for (const auto& [stream, uses] : ledger.pending) {
    const auto known = ordered.find(stream);
    if (const Use* use = uses.ConflictAfter(known != ordered.end() ? known->second : 0, access))
      refuse(stream, *use);
  }
}

void CheckAgainstPending(const Ledger& ledger, const std::vector<Access>& accesses, const Horizon& ordered,
                         const char* remedy) {
  for (const Access& access : accesses) {
    FindConflict(ledger, access, ordered, [&](uint64_t stream, const Use& use) {
      Fail(kCode, "strict mode: this call ", Verb(access), " ", access.name, " while ", use.call,
           ", queued on stream ", stream, ", ", Verb(use.access), " the same bytes as its ", use.access.name,
           "; ", remedy);
    });
  }
}

void Forget(Ledger& ledger, const Horizon& finished) {
  for (const auto& [stream, task] : finished) {
    if (const auto uses = ledger.pending.find(stream); uses != ledger.pending.end())
      uses->second.ForgetUpTo(task);
  }
}

// Calls visit(task) for each open task that `ordered` does not cover.
template <class Visit>
void ForEachOpenTask(Ledger& ledger, const Horizon& ordered, const Visit& visit) {
  for (auto& [stream, tasks] : ledger.open) {
    for (auto task = tasks.rbegin(); task != tasks.rend() && !task->second->IsBefore(ordered); ++task)
      visit(*task->second);
  }
}

void Close(Ledger& ledger, const OpenTask& task) {
  const auto tasks = ledger.open.find(task.stream);
  if (tasks == ledger.open.end()) return;
  tasks->second.erase(task.number);
  if (tasks->second.empty()) ledger.open.erase(tasks);
  ledger.task_closed.notify_all();
}

// Gives open tasks time to finish, so that it is the later of two calls that is refused. One that is held up,
// as by a callback that waits for this thread, is left to fail by itself.
void AwaitOpenTasks(Ledger& ledger, std::optional<uint64_t> stream) {
  const auto ordered = [&] { return stream ? ledger.horizons[*stream] : Horizon(); };
  const auto is_settled = [&] {
    bool settled = true;
    ForEachOpenTask(ledger, ordered(), [&](const OpenTask& task) { settled = settled && task.is_overdue; });
    return settled;
  };
  if (ledger.open.empty()) return;
  std::unique_lock<std::mutex> held(ledger.mutex, std::adopt_lock);
  const bool settled = ledger.task_closed.wait_for(held, std::chrono::seconds(1), is_settled);
  held.release();
  if (!settled) ForEachOpenTask(ledger, ordered(), [](OpenTask& task) { task.is_overdue = true; });
}

void TellOpenTasks(Ledger& ledger, uint64_t stream, const Horizon& ordered, const Use& use) {
  ForEachOpenTask(ledger, ordered, [&](OpenTask& task) { task.rivals[stream].Add(use); });
}

// Runs `body` on the ledger, in strict mode only.
template <class Body>
void WithLedger(const Body& body) {
  if (!Diagnostics::Get().strict) return;
  const std::lock_guard lock(the_ledger.mutex);
  body(the_ledger);
}

}  // namespace

void Queue(const StreamIdentity& stream, const char* call, const std::vector<Access>& accesses) {
  WithLedger([&](Ledger& ledger) {
    if (!accesses.empty()) AwaitOpenTasks(ledger, stream.number);
    Horizon& horizon = ledger.horizons[stream.number];
    CheckAgainstPending(ledger, accesses, horizon, kOrderStreams);
    const uint64_t task = ++ledger.last_task;
    for (const Access& access : accesses) TellOpenTasks(ledger, stream.number, horizon, {access, call, task});
    // Work on the null stream is finished when its call returns.
    if (stream.is_null_stream) return;
    horizon[stream.number] = task;
    for (const Access& access : accesses) ledger.pending[stream.number].Add({access, call, task});
  });
}

OpenTask::~OpenTask() {
  WithLedger([&](Ledger& ledger) { Close(ledger, *this); });
}

std::shared_ptr<OpenTask> QueueOpen(const StreamIdentity& stream) {
  if (!Diagnostics::Get().strict) return nullptr;
  auto task = std::make_shared<OpenTask>();
  WithLedger([&](Ledger& ledger) {
    AwaitOpenTasks(ledger, stream.number);
    Horizon& horizon = ledger.horizons[stream.number];
    task->stream = stream.number;
    task->is_on_null_stream = stream.is_null_stream;
    task->number = horizon[stream.number] = ++ledger.last_task;
    task->horizon = horizon;
    for (const auto& pending : ledger.pending) {
      const auto known = horizon.find(pending.first);
      std::vector<const Use*> unordered;
      pending.second.ForEachAfter(known != horizon.end() ? known->second : 0,
                                  [&](const Use& use) { unordered.push_back(&use); });
      std::for_each(unordered.rbegin(), unordered.rend(),
                    [&](const Use* use) { task->rivals[pending.first].Add(*use); });
    }
    ledger.open[task->stream][task->number] = task.get();
  });
  return task;
}

void RunOpen(OpenTask& task, FunctionRef<void()> work) {
  const std::unique_ptr<OpenTask, void (*)(OpenTask*)> running(running_task = &task,
                                                               [](OpenTask*) { running_task = nullptr; });
  work();
}

void ReportAccesses(const char* call, const std::vector<Access>& accesses) {
  OpenTask* task = running_task;
  if (task == nullptr) return;
  WithLedger([&](Ledger& ledger) {
    Close(ledger, *task);
    for (const Access& access : accesses) {
      const Use use{access, call, task->number};
      ForEachOpenTask(ledger, task->horizon, [&](OpenTask& other) {
        if (!task->IsBefore(other.horizon)) other.rivals[task->stream].Add(use);
      });
      if (!task->is_on_null_stream) ledger.pending[task->stream].Add(use);
    }
    for (const auto& [stream, uses] : task->rivals) {
      for (const Access& access : accesses) {
        const Use* use = uses.ConflictAfter(0, access);
        if (use == nullptr) continue;
        Fail(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, "strict mode: ", call, " ", Verb(access), " ", access.name,
             " while ", use->call, stream == kHost ? "" : Concat(", queued on stream ", stream, ","), " ",
             Verb(use->access), " the same bytes as its ", use->access.name, "; ",
             stream == kHost ? kWaitOnHost : kOrderStreams);
      }
    }
  });
}

const char* LastingName(const std::string& name) {
  const std::lock_guard lock(the_ledger.mutex);
  return the_ledger.names.insert(name).first->c_str();
}

Horizon HorizonOf(uint64_t stream) {
  Horizon horizon;
  WithLedger([&](Ledger& ledger) {
    if (const auto found = ledger.horizons.find(stream); found != ledger.horizons.end())
      horizon = found->second;
  });
  return horizon;
}

void StreamWaits(uint64_t stream, const Horizon& horizon) {
  WithLedger([&](Ledger& ledger) {
    Horizon& own = ledger.horizons[stream];
    for (const auto& [other, task] : horizon) own[other] = std::max(own[other], task);
  });
}

void HostWaited(const Horizon& horizon) {
  WithLedger([&](Ledger& ledger) { Forget(ledger, horizon); });
}

void ForgetStream(uint64_t stream) {
  WithLedger([&](Ledger& ledger) {
    if (auto own = ledger.horizons.extract(stream)) Forget(ledger, own.mapped());
    ledger.pending.erase(stream);
    for (auto& other : ledger.horizons) other.second.erase(stream);
  });
}

void HostAccesses(const std::vector<Access>& accesses) {
  WithLedger([&](Ledger& ledger) {
    AwaitOpenTasks(ledger, std::nullopt);
    CheckAgainstPending(ledger, accesses, {}, kWaitOnHost);
    for (const Access& access : accesses)
      TellOpenTasks(ledger, kHost, {}, {access, "a call by the host", ++ledger.last_task});
  });
}

void HostFrees(const char* name, const MemoryBlock& block) {
  WithLedger([&](Ledger& ledger) {
    const Access whole = Access::Bytes(name, reinterpret_cast<const void*>(block.begin),
                                       static_cast<int64_t>(block.padded_size), true);
    AwaitOpenTasks(ledger, std::nullopt);
    TellOpenTasks(ledger, kHost, {}, {whole, "the host's release of memory", ++ledger.last_task});
    FindConflict(ledger, whole, {}, [&](uint64_t stream, const Use& use) {
      Fail(kCode, "strict mode: ", name, " is freed while ", use.call, ", queued on stream ", stream, ", ",
           Verb(use.access), " it as its ", use.access.name, "; call aclrtSynchronizeStream first");
    });
  });
}

}  // namespace foothill::ordering
