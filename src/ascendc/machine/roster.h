// Which cores a launch runs, and when each may start.
#pragma once

#include <memory>
#include <span>

#include "ascendc/machine/core.h"

namespace foothill::ascendc {

class Roster {
 public:
  explicit Roster(const LaunchInfo& launch) : launch_(launch) {}

  // Null if no core may start now.
  std::unique_ptr<Core> Admit();
  bool is_complete() const {
    return admitted_firsts_ == firsts() && admitted_cubes_ == cubes() && !awaits_choice();
  }

  // Between rounds, with the cores that have just run. If they disagree on the kind, the first gets a
  // failure.
  void Learn(std::span<Core* const> cores);

  KernelKind kind() const { return kind_.settled ? kind_.settled->kind : kVectorOnly; }
  // The cores are numbered through: first those of Role::kFirst, and then the groups' cube cores.
  int64_t firsts() const { return launch_.block_count * std::max(kind().vectors, 1); }
  int64_t cubes() const { return runs_cubes_.value_or(false) ? launch_.block_count : 0; }
  int64_t NumberOf(const Core& core) const {
    return core.index + (core.role == Core::Role::kFirst ? 0 : firsts());
  }
  std::string NameOf(int64_t number) const;

 private:
  bool awaits_choice() const { return kind().is_mixed() && !runs_cubes_; }
  KindClaim Scout() const;
  void RequireAgreement(std::span<Core* const> cores) const;

  const LaunchInfo& launch_;
  LaunchKind kind_;
  std::optional<Call> as_vector_;  // As in KindEvidence, of any core before the kind was settled.
  std::optional<Call> counted_;
  std::optional<bool> runs_cubes_;
  int64_t admitted_firsts_ = 0;
  int64_t admitted_cubes_ = 0;
};

}  // namespace foothill::ascendc
