#include "ascendc/machine/core.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "ascendc/machine/checker.h"
#include "ascendc/machine/stack_watch.h"
#include "ascendc/watch/footprint.h"
#include "ascendc/watch/watch.h"
#include "runtime/device.h"

namespace foothill::ascendc {
namespace {

// A core is taken to be polling when this many reads, with no write among them, cover the same addresses as
// the ones before.
constexpr int kReadsPerSlice = 256;

struct Cancelled {};

std::atomic<uint64_t> last_serial = 0;

}  // namespace

std::string NameOfCore(KernelKind kind, bool is_cube, int64_t index) {
  return Concat(is_cube ? "cube " : kind.is_mixed() ? "vector " : "", "core ", index);
}

Core::Core(const LaunchInfo& launch, const LaunchKind& launch_kind, Role role, int64_t index)
    : launch(launch),
      launch_kind(launch_kind),
      role(role),
      index(index),
      serial(++last_serial),
      workspace(launch.workspace) {}

Core::~Core() = default;

void Core::StartWatcher(bool auto_sync) {
  watcher = &fiber_->watcher();
  watcher->Start(auto_sync);
}

void Core::Main(void* core) {
  auto& self = *static_cast<Core*>(core);
  try {
    self.launch.kernel.run(self.launch.kernel.closure);
    self.WarnOfUnmatchedKey();
    WarnOfRaisedFlags(self);
  } catch (const Cancelled&) {
    // The core has left, or another's failure is the one to report.
  } catch (...) {
    if (!self.failure) self.failure = CurrentError();
  }
  self.pause.reason = Pause::Reason::kFinished;
}

void Core::WarnOfUnmatchedKey() const {
  if (!first_key_test || has_matched_key) return;
  Checker(*first_key_test).Warn(Rule::kTilingKey, kWholeKernel, [&] {
    return Concat(
        "the tiling key is ", launch.tiling_key,
        ", but no TILING_KEY_IS names it, and the card builds the kernel only for those that one does");
  });
}

void Core::Run() {
  try {
    StackWatch::PrepareThread();
    if (launch.footprint != nullptr && !is_scout() && !cancelled_)
      footprint = &launch.footprint->PartOfThisThread();
    if (!fiber_) fiber_ = Fiber::Take(&Main, this);
  } catch (...) {
    failure = CurrentError();
    pause.reason = Pause::Reason::kFinished;
    return;
  }
  const KernelScope scope(launch.context);
  stack_end_ = fiber_->kernel_stack_end();
  current_ = this;
  fiber_->Resume();
  current_ = nullptr;
  if (pause.reason == Pause::Reason::kFinished) fiber_.reset();
  if (abandoned_ && !cancelled_) failure = StackOverrun(*this);
}

void Core::AbandonIfOverrun(uintptr_t address, uintptr_t stack_pointer) {
  // The stack pointer shows a frame that has stepped over the whole guard.
  if (!fiber_->IsInGuard(address) && stack_pointer >= stack_end_) return;
  abandoned_ = true;
  pause.reason = Pause::Reason::kFinished;
  fiber_->Suspend();
}

void Core::Cancel() {
  cancelled_ = true;
  if (fiber_) Run();
}

void Core::Wait(const Pause& why) {
  if (!cancelled_) {
    pause = why;
    fiber_->Suspend();
  }
  if (cancelled_) throw Cancelled();
}

void Core::Leave() { throw Cancelled(); }

void Core::BeforeGlobalAccess(const Call& call, uintptr_t begin, uintptr_t end, bool write) {
  if (atomics.MayCover(begin, end)) Wait({Pause::Reason::kReady, call});
  if (write) {
    wrote_global = true;
    reads_in_slice_ = 0;
    previous_slice_ = {};
    return;
  }
  slice_ = {std::min(slice_.begin, begin), std::max(slice_.end, end)};
  if (++reads_in_slice_ < kReadsPerSlice) return;
  const bool repeated = slice_.begin == previous_slice_.begin && slice_.end == previous_slice_.end;
  previous_slice_ = std::exchange(slice_, {UINTPTR_MAX, 0});
  reads_in_slice_ = 0;
  if (repeated) Wait({Pause::Reason::kPolling, call});
}

}  // namespace foothill::ascendc
