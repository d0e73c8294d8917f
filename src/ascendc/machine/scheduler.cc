// A launch proceeds in rounds. In a round the threads run every core that can run until it finishes or
// pauses; between rounds one thread applies atomics and settles barriers and flags, in core order. Nothing
// here depends on the number of threads.
#include "ascendc/machine/scheduler.h"

#include <algorithm>
#include <atomic>
#include <memory>
#include <utility>

#include "ascendc/machine/checker.h"
#include "ascendc/machine/meetings.h"
#include "ascendc/machine/roster.h"
#include "ascendc/machine/stack_watch.h"
#include "core/parallel.h"

namespace foothill::ascendc {
namespace {

using Reason = Pause::Reason;

// Bounds the memory that paused cores and their atomic logs hold, unless they wait for later blocks.
constexpr int64_t kCoresPerRound = 256;
// Polling counts as a deadlock once all cores have done nothing else for this many rounds and turns.
constexpr int64_t kMostIdleRounds = 1 << 14;
constexpr int64_t kMostIdleTurns = 1 << 18;

class Scheduler {
 public:
  explicit Scheduler(const LaunchInfo& launch) : launch_(launch), roster_(launch), meetings_(roster_) {}
  ~Scheduler() {
    for (const auto& core : live_) core->Cancel();
  }

  void Run() {
    while (!live_.empty() || !roster_.is_complete()) {
      Admit();
      RunRound();
      Settle();
    }
  }

 private:
  void Admit() {
    int64_t ready = std::count_if(live_.begin(), live_.end(),
                                  [](const auto& core) { return core->pause.reason == Reason::kReady; });
    for (; ready < kCoresPerRound; ++ready) {
      std::unique_ptr<Core> core = roster_.Admit();
      if (!core) break;
      live_.push_back(std::move(core));
    }
  }

  void RunRound() {
    std::vector<Core*> runnable;
    for (const auto& core : live_) {
      if (core->pause.reason <= Reason::kPolling) runnable.push_back(core.get());
    }
    if (runnable.empty() && roster_.is_complete()) ReportDeadlock(*live_.front());

    // Cores after a failed one are skipped and those before it are not, so the report is always the same.
    std::atomic<int64_t> failed = INT64_MAX;
    ParallelFor(std::ssize(runnable), [&](int64_t turn) {
      if (turn > failed) return;
      runnable[turn]->Run();
      if (runnable[turn]->failure) failed = turn;
    });
    if (failed == INT64_MAX) roster_.Learn(runnable);

    bool idle = true;
    for (Core* core : runnable) {
      if (core->failure) ReportFailure(*core, *core->failure);
      idle &= !std::exchange(core->wrote_global, false) && core->pause.reason == Reason::kPolling;
    }
    idle_rounds_ = idle ? idle_rounds_ + 1 : 0;
    if (idle_rounds_ > kMostIdleRounds && idle_rounds_ * std::ssize(runnable) > kMostIdleTurns) {
      ReportDeadlock(*runnable.front());
    }
    DoSharedWork(runnable);
    for (Core* core : runnable) {
      core->atomics.Apply();
      meetings_.Record(*core);
    }
  }

  static void DoSharedWork(const std::vector<Core*>& cores) {
    std::vector<std::pair<const SharedWork*, int64_t>> pieces;
    for (Core* core : cores) {
      if (core->pause.reason != Reason::kShare) continue;
      for (int64_t piece = 0; piece < core->pause.work->pieces; ++piece)
        pieces.emplace_back(core->pause.work, piece);
      core->pause.reason = Reason::kReady;
    }
    if (!pieces.empty())
      ParallelFor(std::ssize(pieces), [&](int64_t i) { pieces[i].first->run(pieces[i].second); });
  }

  void Settle() {
    std::erase_if(live_, [](const auto& core) { return core->pause.reason == Reason::kFinished; });
    for (const auto& core : live_) {
      if (meetings_.Release(*core)) core->pause.reason = Reason::kReady;
    }
  }

  [[noreturn]] void ReportFailure(const Core& core, const Error& error) const {
    // The checker's own messages already name the kernel and the core.
    if (error.code() == ACL_ERROR_RT_VECTOR_CORE_EXCEPTION) throw Error(error);
    Fail(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, "kernel ", launch_.kernel_name, ", ", NameOf(core), ": ",
         error.what());
  }

  std::string StateOf(int64_t number) const {
    const auto core = std::find_if(live_.begin(), live_.end(),
                                   [&](const auto& live) { return roster_.NumberOf(*live) == number; });
    if (core == live_.end()) return "has exited";
    const Pause& pause = (*core)->pause;
    const bool names_flag = pause.reason == Reason::kAwaitSignal && pause.event < Signal::kIds;
    return Concat("is waiting ", names_flag ? Concat("for flag ", pause.event, " ") : "", "in ",
                  DescribeCall(pause.call));
  }

  [[noreturn]] void ReportDeadlock(const Core& core) const {
    const std::string problem = meetings_.Explain(core, [&](int64_t number) { return StateOf(number); });
    Fail(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, DescribeBreach(core, core.pause.call, Rule::kDeadlock, problem));
  }

  const LaunchInfo& launch_;
  Roster roster_;
  Meetings meetings_;
  std::vector<std::unique_ptr<Core>> live_;  // In the order in which they started.
  int64_t idle_rounds_ = 0;
};

}  // namespace

void RunBlocks(const LaunchInfo& launch) {
  const StackWatch watch;
  Scheduler(launch).Run();
}

}  // namespace foothill::ascendc
