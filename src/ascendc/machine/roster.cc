#include "ascendc/machine/roster.h"

#include <algorithm>

#include "ascendc/machine/checker.h"

namespace foothill::ascendc {

std::unique_ptr<Core> Roster::Admit() {
  // Whole groups come together, since their cores wait for each other.
  if (admitted_cubes_ < cubes() && admitted_cubes_ * kind().vectors < admitted_firsts_)
    return std::make_unique<Core>(launch_, kind_, Core::Role::kCubeOfGroup, admitted_cubes_++);
  if (admitted_firsts_ == firsts()) return nullptr;
  return std::make_unique<Core>(launch_, kind_, Core::Role::kFirst, admitted_firsts_++);
}

void Roster::Learn(std::span<Core* const> cores) {
  const auto any = [&](bool KindEvidence::*fact) {
    return std::any_of(cores.begin(), cores.end(), [&](const Core* core) { return core->evidence.*fact; });
  };
  if (awaits_choice()) {
    // A cube core that would only serve Matmul objects is not needed: the vector cores compute for
    // themselves.
    runs_cubes_ = !any(&KindEvidence::has_registered_matmuls) &&
                  (!any(&KindEvidence::has_matmul_object) || any(&KindEvidence::has_asked));
  }
  if (kind_.settled) return;

  bool is_asked = false;
  for (Core* core : cores) {
    const KindClaim& claim = core->evidence.claim;
    if (!kind_.settled && claim.kind != kVectorOnly) kind_.settled = claim;
    if (!counted_) counted_ = core->evidence.counted;
    if (!as_vector_) as_vector_ = core->evidence.as_vector;
    if (core->pause.reason != Pause::Reason::kAwaitScout) continue;
    is_asked = true;
    core->pause.reason = Pause::Reason::kReady;
  }
  if (is_asked && !kind_.settled) {
    kind_.is_scouted = true;
    if (const KindClaim found = Scout(); found.kind != kVectorOnly) kind_.settled = found;
  }
  if (kind_.settled && !cores.empty()) RequireAgreement(cores);
}

void Roster::RequireAgreement(std::span<Core* const> cores) const {
  std::optional<Call> other = counted_ || kind() != kCubeOnly ? counted_ : as_vector_;
  for (const Core* core : cores) {
    const KindClaim& claim = core->evidence.claim;
    if (claim.source != KindClaim::Source::kNone && claim.kind != kind()) other = claim.call;
  }
  if (!other) return;
  const std::string problem = Concat("this gives the kernel another kind than ", DescribeCall(*other),
                                     " took it for on another core");
  cores[0]->failure.emplace(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION,
                            DescribeBreach(*cores[0], cores[0]->claim().call, Rule::kCoreKind, problem));
}

KindClaim Roster::Scout() const {
  // No other core runs, so its waits are skipped, and might be what ends a loop.
  constexpr int kMostWaits = 1024;
  Core scout(launch_, kind_, Core::Role::kScout, 0);
  for (int waits = 0; waits < kMostWaits && scout.pause.reason != Pause::Reason::kFinished; ++waits)
    scout.Run();
  scout.Cancel();
  const KindEvidence& found = scout.evidence;
  if (found.claim.source != KindClaim::Source::kNone || !found.cube_code) return found.claim;
  return {kMixed, KindClaim::Source::kUse, *found.cube_code};
}

std::string Roster::NameOf(int64_t number) const {
  return NameOfCore(kind(), number >= firsts() || kind() == kCubeOnly, number % firsts());
}

}  // namespace foothill::ascendc
