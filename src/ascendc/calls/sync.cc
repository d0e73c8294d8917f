// A core's identity, its event flags, and the calls in which it waits for other cores.
#include <bit>
#include <chrono>

#include "ascendc/machine/checker.h"

namespace foothill::ascendc {
namespace {

Core& CoreFor(const char* name) { return Checker({name, CallSite::Here("", 0)}).core; }

std::string NameOfEvent(int event) {
  constexpr std::array kPipes = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX", "ALL"};
  return Concat(kPipes[event / 8], "_", kPipes[event % 8]);
}

void RequireEvent(const Checker& check, int event, int64_t id) {
  check.RequireRange("the event", event, 0, Core::kEventKinds - 1);
  check.RequireRange("the event id", id, 0, Core::kEventIds - 1);
}

}  // namespace

int64_t BlockIndex() { return CoreFor("GetBlockIdx").index; }
int64_t BlockCount() { return CoreFor("GetBlockNum").launch.block_count; }
uint64_t TilingKey() { return CoreFor("TILING_KEY_IS").launch.tiling_key; }
uint8_t*& SystemWorkspace() { return CoreFor("a workspace call").workspace; }

bool TilingKeyIs(const Call& call, uint64_t key) {
  Core& core = Checker(call).core;
  const bool matches = key == core.launch.tiling_key;
  if (!core.first_key_test) core.first_key_test = call;
  core.has_matched_key |= matches;
  return matches;
}

int64_t SystemCycle() {
  return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(20);
}

void SetFlag(const Call& call, int event, int64_t id) {
  const Checker check(call);
  RequireEvent(check, event, id);
  ++check.core.raised_flags[event][id];
}

void WaitFlag(const Call& call, int event, int64_t id) {
  const Checker check(call);
  RequireEvent(check, event, id);
  uint32_t& raised = check.core.raised_flags[event][id];
  if (raised > 0) {
    --raised;
  } else if (check.core.launch.check_level != CheckLevel::kOff) {
    check.Fail(Rule::kEvent, "no SetFlag has raised event ", NameOfEvent(event), " with id ", id,
               ", so the card would wait for ever");
  }
}

int ChooseEventId(const Call& call, int event, bool reserve) {
  const Checker check(call);
  RequireEvent(check, event, 0);
  uint8_t& reserved = check.core.reserved_event_ids[event];
  const int id = std::countr_one(reserved);
  if (id == Core::kEventIds) {
    check.Fail(Rule::kEvent, "all 8 ids of event ", NameOfEvent(event), " are waiting for ReleaseEventID");
  }
  if (reserve) reserved |= 1 << id;
  return id;
}

void ReleaseEventId(const Call& call, int event, int64_t id) {
  const Checker check(call);
  RequireEvent(check, event, id);
  check.core.reserved_event_ids[event] &= ~(1 << id);
}

void SyncAll(const Call& call, const GlobalView* flags, const LocalView* scratch, int64_t cores) {
  const Checker check(call);
  check.RequireRange("usedCores", cores, 0, check.core.launch.block_count);
  if (cores == 0) cores = check.core.launch.block_count;
  if (flags != nullptr) {
    check.Global("the GM workspace", *flags, 0, cores * kBlockBytes);
    check.Local("the UB workspace", *scratch, kBlockBytes);
  }
  if (cores > kVectorCores) {
    check.Warn(Rule::kDeadlock, kWholeKernel, [&] {
      return Concat("the barrier waits for ", cores, " blocks, but the card runs only ", kVectorCores,
                    " at once");
    });
  }
  check.core.Wait({Pause::Reason::kBarrier, call, cores});
}

void CoreFlag(const Call& call, bool raise, const GlobalView& flags, const LocalView& scratch, int64_t core,
              int64_t event) {
  const Checker check(call);
  check.RequireRange("blockIdx", core, 0, check.core.launch.block_count - 1);
  check.RequireCount("eventId", event);
  check.Global("the GM workspace", flags, 0, kBlockBytes);
  check.Local("the UB workspace", scratch, kBlockBytes);
  check.core.Wait({raise ? Pause::Reason::kRaiseFlag : Pause::Reason::kAwaitFlag, call, core, event});
}

void ArriveAtGroup(const Call& call, const Group& group, int64_t arriver) {
  const Checker check(call);
  check.RequireRange("the arriver's index", arriver, 0, group.arrivers - 1);
  check.core.Wait({Pause::Reason::kArrive, call, arriver, 0, group.address});
}

void WaitForGroup(const Call& call, const Group& group, int64_t waiter, int64_t times) {
  const Checker check(call);
  check.RequireRange("the waiter's index", waiter, 0, group.waiters - 1);
  check.core.Wait({Pause::Reason::kAwaitGroup, call, group.arrivers, times, group.address});
}

// A loop that polls GM through a raw pointer shows itself only by this call.
void RefreshCache(const Call& call, const GlobalView& view) {
  const auto address = reinterpret_cast<uintptr_t>(view.data);
  Checker(call).core.BeforeGlobalAccess(call, address, address + 1, false);
}

}  // namespace foothill::ascendc
