// A core's identity, and the event flags between its pipes.
#include <bit>
#include <chrono>

#include "ascendc/machine/checker.h"
#include "ascendc/watch/watch.h"

namespace foothill::ascendc {
namespace {

Core& CoreFor(const char* name) { return Checker({name, CallSite::Here("", 0)}).core; }

auto FindFlag(Watcher& watcher, int event, int64_t id) {
  return std::ranges::find_if(
      watcher.raised_flags, [&](const Watcher::Flag& flag) { return flag.event == event && flag.id == id; });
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

int64_t AskOfCore(const Call& call, CoreFact fact, bool source_has_cube_code) {
  // Host code in the same file is answered as a lone vector core is.
  if (Core::Current() == nullptr) return fact == CoreFact::kSubBlocks ? 1 : 0;
  const Checker check(call);
  if (fact == CoreFact::kIsCube) return AskIsCube(check, source_has_cube_code) ? 1 : 0;
  const KernelKind kind = AskKind(check, source_has_cube_code);
  const int64_t in_group = check.core.is_cube() ? 1 : kind.vectors;
  return fact == CoreFact::kSubBlocks ? in_group : check.core.index % in_group;
}

void DeclareKind(const Call& call, KernelMetaType type, bool is_for_key, uint64_t key) {
  if (Core::Current() == nullptr) return;
  const Checker check(call);
  constexpr std::array kKinds = {kVectorOnly, kCubeOnly, kVectorOnly, kCubeOnly, KernelKind{1, 1}, kMixed};
  check.RequireRange("the kernel type", type, 0, std::ssize(kKinds) - 1);
  if (is_for_key && key != check.core.launch.tiling_key) return;
  ClaimKind(check, kKinds[type], is_for_key ? KindClaim::Source::kKey : KindClaim::Source::kDefault);
}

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

void PipeBarrier(const Call& call, pipe_t pipe) {
  if (Core::Current() == nullptr || Core::Current()->watcher == nullptr) return;
  const Checker check(call);
  check.RequireRange("the pipe", pipe, 0, PIPE_ALL);
  if (pipe == PIPE_S)
    check.Warn(Rule::kEvent, [] { return "the card has no barrier for PIPE_S, and faults on it"; });
  check.core.watcher->pipeline.Order(pipe, pipe);
}

void SetFlag(const Call& call, int event, int64_t id) {
  const Checker check(call);
  RequireEvent(check, event, id);
  ++check.core.raised_flags[event][id];
  Watcher* watcher = check.core.watcher;
  if (watcher == nullptr) return;
  const Watcher::Flag flag{event, id, call, watcher->pipeline.Release(event / 8)};
  const auto earlier = FindFlag(*watcher, event, id);
  if (earlier == watcher->raised_flags.end()) return watcher->raised_flags.push_back(flag);
  check.Warn(Rule::kEvent, [&] {
    return Concat("event ", NameOfEvent(event), " with id ", id, " is still up from ",
                  DescribeCall(earlier->set_by),
                  ", and a flag is one bit, so a signal may be lost; wait for the first, or use another id");
  });
  *earlier = flag;
}

void WaitFlag(const Call& call, int event, int64_t id) {
  const Checker check(call);
  RequireEvent(check, event, id);
  uint32_t& raised = check.core.raised_flags[event][id];
  if (raised > 0) {
    --raised;
    Watcher* watcher = check.core.watcher;
    if (watcher == nullptr) return;
    const auto flag = FindFlag(*watcher, event, id);
    if (flag == watcher->raised_flags.end()) return;
    watcher->pipeline.Acquire(event % 8, flag->signal);
    if (raised > 0) return;
    *flag = watcher->raised_flags.back();
    watcher->raised_flags.pop_back();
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

}  // namespace foothill::ascendc
