#include "ascendc/machine/meetings.h"

#include <algorithm>

namespace foothill::ascendc {
namespace {

using Reason = Pause::Reason;

constexpr int kModes[] = {Signal::kAmongKind, Signal::kAmongVectors, Signal::kToOtherKind};

}  // namespace

void Meetings::Tally::Add(int64_t number, int64_t more) {
  int64_t& own = times[number - first];
  const bool was_behind = own == completed;
  own += more;
  if (!was_behind || --behind > 0) return;
  completed = *std::min_element(times.begin(), times.end());
  behind = std::count(times.begin(), times.end(), completed);
}

int64_t Meetings::Tally::Laggard() const {
  return first + (std::find(times.begin(), times.end(), completed) - times.begin());
}

Meetings::Senders Meetings::SendersOf(int mode, bool are_cubes, int64_t group) const {
  const KernelKind kind = roster_.kind();
  const int64_t first = are_cubes && kind != kCubeOnly ? roster_.firsts() : 0;
  const int64_t each = are_cubes ? kind.cubes : kind.vectors;
  if (mode != Signal::kAmongKind) return {first + group * each, each};
  return {first, first > 0 ? roster_.cubes() : roster_.firsts()};
}

const Meetings::Tally* Meetings::TallyFor(const Core& waiter, int mode) const {
  if (mode == Signal::kAmongVectors && waiter.is_cube()) return nullptr;
  const Senders senders = SendersOf(mode, waiter.is_cube() != (mode == Signal::kToOtherKind), waiter.group());
  const auto found = signals_.find({{mode, static_cast<int>(waiter.pause.event)}, senders.first});
  return senders.count > 0 && found != signals_.end() ? &found->second : nullptr;
}

void Meetings::Record(Core& core) {
  const int64_t number = roster_.NumberOf(core);
  for (const auto& [signal, times] : std::exchange(core.signals, {})) {
    const Senders senders = SendersOf(signal.mode, core.is_cube(), core.group());
    signals_.try_emplace({signal, senders.first}, senders.first, senders.count)
        .first->second.Add(number, times);
  }
  Pause& pause = core.pause;
  if (pause.reason == Reason::kBarrier) {
    if (pause.cores == Pause::kEveryCore) pause.cores = roster_.firsts() + roster_.cubes();
    // Cores beyond usedCores are counted too, and go on when those have come as often.
    barriers_.try_emplace(pause.cores, 0, pause.cores);
    if (number < pause.cores) barriers_.at(pause.cores).Add(number, 1);
    pause.event = ++barrier_visits_[{pause.cores, number}];
  } else if (pause.reason == Reason::kRaiseFlag) {
    ++raised_[{pause.cores, pause.event}];
    pause.reason = Reason::kReady;
  } else if (pause.reason == Reason::kArrive) {
    ++group_arrivals_[{pause.group, pause.cores}];
    pause.reason = Reason::kReady;
  }
}

std::optional<int64_t> Meetings::MissingArriver(const Pause& pause) const {
  for (int64_t arriver = 0; arriver < pause.cores; ++arriver) {
    const auto times = group_arrivals_.find({pause.group, arriver});
    if (times == group_arrivals_.end() || times->second < pause.event) return arriver;
  }
  return std::nullopt;
}

bool Meetings::Release(const Core& core) {
  const Pause& pause = core.pause;
  if (pause.reason == Reason::kBarrier) return pause.event <= barriers_.at(pause.cores).completed;
  if (pause.reason == Reason::kAwaitGroup) return !MissingArriver(pause);
  if (pause.reason == Reason::kAwaitFlag) {
    int64_t& raised = raised_[{pause.cores, pause.event}];
    if (raised == 0) return false;
    --raised;
    return true;
  }
  if (pause.reason != Reason::kAwaitSignal) return false;
  int64_t arrived = 0;
  for (const int mode : kModes) {
    if (const Tally* tally = TallyFor(core, mode)) arrived += tally->completed;
  }
  int64_t& taken = signals_taken_[{roster_.NumberOf(core), pause.event}];
  if (taken == arrived) return false;
  ++taken;
  return true;
}

std::string Meetings::ExplainSignal(const Core& core, FunctionRef<std::string(int64_t)> state_of) const {
  const int64_t id = core.pause.event;
  const auto describe = [&](int64_t number) { return Concat(roster_.NameOf(number), " ", state_of(number)); };
  if (id == Signal::kSharedProductId)
    return Concat("A and B are shared, so both vector cores must ask for the product, but ",
                  describe(core.index ^ 1));

  std::string text = Concat("flag ", id, " will never be set");
  bool was_set = false;
  for (const int mode : kModes) {
    const Tally* tally = TallyFor(core, mode);
    if (tally == nullptr) continue;
    was_set = true;
    text +=
        Concat(": in mode ", mode, ", ", roster_.NameOf(tally->Laggard()), " has set it ", tally->completed,
               tally->completed == 1 ? " time" : " times", ", and ", state_of(tally->Laggard()));
  }
  if (was_set) return text;
  if (roster_.cubes() == 0) {
    return text + (roster_.kind().is_mixed()
                       ? ": the cube cores only serve Matmul objects"
                       : ": no core has set it, and the kernel has only one kind of core");
  }
  const Senders others = SendersOf(Signal::kToOtherKind, !core.is_cube(), core.group());
  for (int64_t i = 0; i < others.count; ++i)
    text += Concat(i == 0 ? ": " : ", and ", describe(others.first + i));
  return text;
}

std::string Meetings::Explain(const Core& core, FunctionRef<std::string(int64_t)> state_of) const {
  const Pause& pause = core.pause;
  switch (pause.reason) {
    case Reason::kBarrier: {
      const int64_t missing = barriers_.at(pause.cores).Laggard();
      return Concat("the barrier waits for ", pause.cores, " cores, but ", roster_.NameOf(missing), " ",
                    state_of(missing), " without reaching it");
    }
    case Reason::kAwaitFlag:
      return Concat("no IBSet raises event ", pause.event, " of core ", pause.cores, ": ",
                    roster_.NameOf(pause.cores), " ", state_of(pause.cores));
    case Reason::kAwaitGroup:
      return Concat("the barrier waits for ", pause.cores, " arrivals, but no core is left to call Arrive(",
                    MissingArriver(pause).value_or(0), ")");
    case Reason::kAwaitSignal:
      return ExplainSignal(core, state_of);
    default:
      return "the core keeps reading the same GM, but no core is left that could change it";
  }
}

}  // namespace foothill::ascendc
