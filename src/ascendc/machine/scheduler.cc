// A launch proceeds in rounds. In a round the threads run every core that can run until it finishes or
// pauses; between rounds one thread applies atomics and settles barriers and flags, in core order. Nothing
// here depends on the number of threads.
#include "ascendc/machine/scheduler.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <memory>
#include <utility>

#include "ascendc/machine/checker.h"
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
  explicit Scheduler(const LaunchInfo& launch) : launch_(launch) {}
  ~Scheduler() {
    for (const auto& core : live_) core->Cancel();
  }

  void Run() {
    while (!live_.empty() || admitted_ < launch_.block_count) {
      Admit();
      RunRound();
      Settle();
    }
  }

 private:
  void Admit() {
    int64_t ready = std::count_if(live_.begin(), live_.end(),
                                  [](const auto& core) { return core->pause.reason == Reason::kReady; });
    for (; ready < kCoresPerRound && admitted_ < launch_.block_count; ++ready) {
      live_.push_back(std::make_unique<Core>(launch_, admitted_++));
    }
  }

  void RunRound() {
    std::vector<Core*> runnable;
    for (const auto& core : live_) {
      if (core->pause.reason <= Reason::kPolling) runnable.push_back(core.get());
    }
    if (runnable.empty()) ReportDeadlock(*live_.front());

    // Cores after a failed one are skipped and those before it are not, so the report is always the same.
    std::atomic<int64_t> failed = INT64_MAX;
    ParallelFor(std::ssize(runnable), [&](int64_t turn) {
      if (turn > failed) return;
      runnable[turn]->Run();
      if (runnable[turn]->failure) failed = turn;
    });

    bool idle = true;
    for (Core* core : runnable) {
      if (core->failure) ReportFailure(*core, *core->failure);
      idle &= !std::exchange(core->wrote_global, false) && core->pause.reason == Reason::kPolling;
    }
    idle_rounds_ = idle ? idle_rounds_ + 1 : 0;
    if (idle_rounds_ > kMostIdleRounds && idle_rounds_ * std::ssize(runnable) > kMostIdleTurns) {
      ReportDeadlock(*runnable.front());
    }
    for (Core* core : runnable) Record(*core);
  }

  void Record(Core& core) {
    core.atomics.Apply();
    Pause& pause = core.pause;
    if (pause.reason == Reason::kBarrier) {
      std::vector<int64_t>& arrivals = arrivals_[pause.cores];
      arrivals.resize(launch_.block_count);
      ++arrivals[core.index];
    } else if (pause.reason == Reason::kRaiseFlag) {
      ++raised_[{pause.cores, pause.event}];
      pause.reason = Reason::kReady;
    } else if (pause.reason == Reason::kArrive) {
      ++group_arrivals_[{pause.group, pause.cores}];
      pause.reason = Reason::kReady;
    }
  }

  std::optional<int64_t> MissingArriver(const Pause& pause) const {
    for (int64_t arriver = 0; arriver < pause.cores; ++arriver) {
      const auto times = group_arrivals_.find({pause.group, arriver});
      if (times == group_arrivals_.end() || times->second < pause.event) return arriver;
    }
    return std::nullopt;
  }

  void Settle() {
    std::erase_if(live_, [](const auto& core) { return core->pause.reason == Reason::kFinished; });
    std::map<int64_t, int64_t> completed;
    for (const auto& [cores, arrivals] : arrivals_) {
      completed[cores] = *std::min_element(arrivals.begin(), arrivals.begin() + cores);
    }
    for (const auto& core : live_) {
      Pause& pause = core->pause;
      if (pause.reason == Reason::kBarrier ? arrivals_[pause.cores][core->index] <= completed[pause.cores]
                                           : pause.reason == Reason::kAwaitGroup && !MissingArriver(pause)) {
        pause.reason = Reason::kReady;
      } else if (pause.reason == Reason::kAwaitFlag && raised_[{pause.cores, pause.event}] > 0) {
        --raised_[{pause.cores, pause.event}];
        pause.reason = Reason::kReady;
      }
    }
  }

  [[noreturn]] void ReportFailure(const Core& core, const Error& error) const {
    // The checker's own messages already name the kernel and the core.
    if (error.code() == ACL_ERROR_RT_VECTOR_CORE_EXCEPTION) throw Error(error);
    Fail(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, "kernel ", launch_.kernel_name, ", core ", core.index, ": ",
         error.what());
  }

  std::string DescribeCore(int64_t index) const {
    const auto core =
        std::find_if(live_.begin(), live_.end(), [&](const auto& live) { return live->index == index; });
    if (core == live_.end()) return Concat("core ", index, " has exited");
    const Call& call = (*core)->pause.call;
    return Concat("core ", index, " is waiting in ", call.name, " at ", DescribePlace(call.site));
  }

  [[noreturn]] void ReportDeadlock(const Core& core) const {
    const Pause& pause = core.pause;
    std::string problem = "the core keeps reading the same GM, but no core is left that could change it";
    if (pause.reason == Reason::kBarrier) {
      const std::vector<int64_t>& arrivals = arrivals_.at(pause.cores);
      const auto missing =
          std::min_element(arrivals.begin(), arrivals.begin() + pause.cores) - arrivals.begin();
      problem = Concat("the barrier waits for ", pause.cores, " cores, but ", DescribeCore(missing),
                       " without reaching it");
    } else if (pause.reason == Reason::kAwaitFlag) {
      problem = Concat("no IBSet raises event ", pause.event, " of core ", pause.cores, ": ",
                       DescribeCore(pause.cores));
    } else if (pause.reason == Reason::kAwaitGroup) {
      problem =
          Concat("the barrier waits for ", pause.cores, " arrivals, but no core is left to call Arrive(",
                 MissingArriver(pause).value_or(0), ")");
    }
    Fail(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, DescribeBreach(core, pause.call, Rule::kDeadlock, problem));
  }

  const LaunchInfo& launch_;
  std::vector<std::unique_ptr<Core>> live_;  // In core order.
  int64_t admitted_ = 0;
  int64_t idle_rounds_ = 0;
  // For each number of cores that meet: how often each core has come to such a barrier.
  std::map<int64_t, std::vector<int64_t>> arrivals_;
  std::map<std::pair<int64_t, int64_t>, int64_t> raised_;
  std::map<std::pair<const void*, int64_t>, int64_t> group_arrivals_;
};

}  // namespace

void RunBlocks(const LaunchInfo& launch) {
  const StackWatch watch;
  Scheduler(launch).Run();
}

}  // namespace foothill::ascendc
