// The barriers and flags at which cores wait for each other. Only the scheduler calls this, between rounds.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "ascendc/machine/roster.h"

namespace foothill::ascendc {

class Meetings {
 public:
  explicit Meetings(const Roster& roster) : roster_(roster) {}

  // Takes in what a core that has just run has signalled.
  void Record(Core& core);
  // Whether a waiting core may go on. That uses up what it waited for.
  bool Release(const Core& core);
  // Why it may not. `state_of` says what the core of a number is doing, as in "has exited".
  std::string Explain(const Core& core, FunctionRef<std::string(int64_t number)> state_of) const;

 private:
  // How often each of some cores has come. Their numbers are consecutive.
  struct Tally {
    Tally(int64_t first, int64_t cores) : first(first), times(cores), behind(cores) {}
    void Add(int64_t number, int64_t more);
    int64_t Laggard() const;

    int64_t first;
    std::vector<int64_t> times;
    int64_t completed = 0;  // The least of `times`,
    int64_t behind;         // and how many are at it.
  };
  struct Senders {
    int64_t first;
    int64_t count;
  };

  // The cores that must all send a signal before it arrives.
  Senders SendersOf(int mode, bool are_cubes, int64_t group) const;
  const Tally* TallyFor(const Core& waiter, int mode) const;
  std::optional<int64_t> MissingArriver(const Pause& pause) const;
  std::string ExplainSignal(const Core& core, FunctionRef<std::string(int64_t number)> state_of) const;

  const Roster& roster_;
  std::map<int64_t, Tally> barriers_;                              // by the number of cores that meet
  std::map<std::pair<int64_t, int64_t>, int64_t> barrier_visits_;  // by that, and the core
  std::map<std::pair<int64_t, int64_t>, int64_t> raised_;
  std::map<std::pair<const void*, int64_t>, int64_t> group_arrivals_;
  std::map<std::pair<Signal, int64_t>, Tally> signals_;           // by the first sender
  std::map<std::pair<int64_t, int64_t>, int64_t> signals_taken_;  // by core and id
};

}  // namespace foothill::ascendc
