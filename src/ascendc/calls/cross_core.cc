// The calls in which a core waits for other cores, or lets them go on.
#include "ascendc/machine/checker.h"
#include "ascendc/watch/watch.h"

namespace foothill::ascendc {
namespace {

int64_t CoresOfItsKind(const Core& core) {
  return core.launch.block_count * (core.is_cube() ? 1 : core.kind().vectors);
}

// The card starts a block only when it has cores free, and those that wait hold on to theirs.
void WarnOfCrowd(const Checker& check, int64_t blocks) {
  const int64_t at_once = check.core.kind() == kVectorOnly ? kVectorCores : kVectorCores / kMixed.vectors;
  if (blocks <= at_once) return;
  check.Warn(Rule::kDeadlock, kWholeKernel, [&] {
    return Concat("the barrier waits for ", blocks, " blocks, but the card runs only ", at_once, " at once");
  });
}

}  // namespace

void SyncCores(const Call& call, bool vector_cores_only, bool source_has_cube_code) {
  const Checker check(call);
  AskKind(check, source_has_cube_code);
  if (vector_cores_only && check.core.is_cube()) {
    if (check.core.kind() != kCubeOnly) return;
    return check.Warn(Rule::kCoreKind, [] {
      return "this is a barrier of vector cores, and the kernel has none; SyncAll<false> takes in cube cores";
    });
  }
  WarnOfCrowd(check, check.core.launch.block_count);
  OrderAllPipes(check.core);
  check.core.Wait(
      {Pause::Reason::kBarrier, call, vector_cores_only ? CoresOfItsKind(check.core) : Pause::kEveryCore});
}

void SyncAll(const Call& call, const GlobalView* flags, const LocalView* scratch, int64_t cores) {
  if (flags == nullptr) return SyncCores(call, true, false);
  const Checker check(call);
  const KernelKind kind = AskKind(check);
  check.RequireRange("usedCores", cores, 0, CoresOfItsKind(check.core));
  if (cores == 0) cores = CoresOfItsKind(check.core);
  check.Global("the GM workspace", *flags, 0, cores * kBlockBytes);
  check.Local("the UB workspace", *scratch, kBlockBytes);
  WarnOfCrowd(check, cores / kind.vectors);
  OrderAllPipes(check.core);
  check.core.Wait({Pause::Reason::kBarrier, call, cores});
}

void SignalCores(const Call& call, int64_t mode, pipe_t pipe, int64_t id) {
  const Checker check(call);
  check.RequireRange("the mode", mode, 0, Signal::kToOtherKind);
  check.RequireRange("the flag", id, 0, Signal::kIds - 1);
  check.RequireRange("the pipe", pipe, 0, PIPE_ALL);
  const KernelKind kind = AskKind(check);
  const bool is_cube = check.core.is_cube();
  check.Require(mode != Signal::kAmongVectors || (kind.is_mixed() && !is_cube), Rule::kCoreKind,
                "mode 1 is for the vector cores of one group, in a mixed kernel");
  if (!HasPipe(is_cube, pipe)) {
    check.Warn(Rule::kCoreKind, [&] {
      return Concat("this core has no PIPE_", NameOfPipe(pipe), ", so the signal waits for none of its work");
    });
  }
  if (mode == Signal::kAmongKind) WarnOfCrowd(check, check.core.launch.block_count);
  if (Watcher* watcher = check.core.watcher) watcher->sent_to_others.Merge(watcher->pipeline.Release(pipe));
  ++check.core.signals[{static_cast<int>(mode), static_cast<int>(id)}];
}

void AwaitSignal(const Call& call, int64_t id) {
  const Checker check(call);
  check.RequireRange("the flag", id, 0, Signal::kIds - 1);
  AskKind(check);
  // The answer may have waited for any signal of this core's.
  if (Watcher* watcher = check.core.watcher) watcher->pipeline.Acquire(PIPE_S, watcher->sent_to_others);
  check.core.Wait({Pause::Reason::kAwaitSignal, call, 0, id});
}

void CoreFlag(const Call& call, bool raise, const GlobalView& flags, const LocalView& scratch, int64_t core,
              int64_t event) {
  const Checker check(call);
  check.RequireRange("blockIdx", core, 0, CoresOfItsKind(check.core) - 1);
  check.RequireCount("eventId", event);
  check.Global("the GM workspace", flags, 0, kBlockBytes);
  check.Local("the UB workspace", scratch, kBlockBytes);
  OrderAllPipes(check.core);
  check.core.Wait({raise ? Pause::Reason::kRaiseFlag : Pause::Reason::kAwaitFlag, call, core, event});
}

void ArriveAtGroup(const Call& call, const Group& group, int64_t arriver) {
  const Checker check(call);
  check.RequireRange("the arriver's index", arriver, 0, group.arrivers - 1);
  OrderAllPipes(check.core);
  check.core.Wait({Pause::Reason::kArrive, call, arriver, 0, group.address});
}

void WaitForGroup(const Call& call, const Group& group, int64_t waiter, int64_t times) {
  const Checker check(call);
  check.RequireRange("the waiter's index", waiter, 0, group.waiters - 1);
  OrderAllPipes(check.core);
  check.core.Wait({Pause::Reason::kAwaitGroup, call, group.arrivers, times, group.address});
}

// A loop that polls GM through a raw pointer shows itself only by this call.
void RefreshCache(const Call& call, const GlobalView& view) {
  const auto address = reinterpret_cast<uintptr_t>(view.data);
  Checker(call).core.BeforeGlobalAccess(call, address, address + 1, false);
}

}  // namespace foothill::ascendc
