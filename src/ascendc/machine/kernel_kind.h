// A kernel's kind is found as it runs. A launch starts blockDim cores, which are right for every kind: what
// they declare or use makes them cube cores, or has the scheduler add more. docs/ascendc-cube.md has the
// rules.
#pragma once

#include <cstdint>
#include <optional>

#include "ascendc/detail/handles.h"

namespace foothill::ascendc {

class Checker;

// The cores that make one block.
struct KernelKind {
  int cubes;
  int vectors;

  bool is_mixed() const { return cubes > 0 && vectors > 0; }
  bool operator==(const KernelKind&) const = default;
};
constexpr KernelKind kVectorOnly{0, 1};
constexpr KernelKind kCubeOnly{1, 0};
constexpr KernelKind kMixed{1, 2};

struct KindClaim {
  // A later source overrules an earlier one.
  enum class Source : uint8_t { kNone, kUse, kDefault, kKey };
  KernelKind kind = kVectorOnly;
  Source source = Source::kNone;
  Call call{"", CallSite::Here()};
};

// What the scheduler has decided. It changes only between rounds.
struct LaunchKind {
  std::optional<KindClaim> settled;  // Never kVectorOnly.
  bool is_scouted = false;
};

// What one core has done that bears on the kind.
struct KindEvidence {
  KindClaim claim;
  std::optional<Call> as_vector;  // The first call that took it for a vector core,
  std::optional<Call> counted;    // and the first that depended on how many cores there are.
  std::optional<Call> cube_code;
  bool has_asked = false;  // which kind of core it is
  bool has_matmul_object = false;
  bool has_registered_matmuls = false;
};

void ClaimKind(const Checker& check, KernelKind kind, KindClaim::Source source);

// Each of these may pause the core until the kind is settled.
void UseVectorUnit(const Checker& check);
void UseCubeUnit(const Checker& check);
bool AskIsCube(const Checker& check, bool source_has_cube_code);
KernelKind AskKind(const Checker& check, bool source_has_cube_code = false);

// For what any core may do, but only a kernel with cube cores would.
void NoteCubeCode(const Checker& check);

}  // namespace foothill::ascendc
