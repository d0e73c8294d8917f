#include "ascendc/machine/kernel_kind.h"

#include "ascendc/machine/checker.h"

namespace foothill::ascendc {
namespace {

using Source = KindClaim::Source;

constexpr const char* kRemedy = "; put KERNEL_TASK_TYPE_DEFAULT first in the kernel";

const char* NameOf(KernelKind kind) {
  if (kind.is_mixed()) return kind.vectors == 1 ? "MIX_AIC_1_1" : "MIX_AIC_1_2";
  return kind == kCubeOnly ? "AIC_ONLY" : "AIV_ONLY";
}

std::string DescribeClaim(const KindClaim& claim) {
  return Concat(DescribeCall(claim.call), " made the kernel ", NameOf(claim.kind));
}

void Settle(const Checker& check) {
  Core& core = check.core;
  if (!core.launch_kind.settled && core.kind() != kVectorOnly && !core.is_scout())
    core.Wait({Pause::Reason::kReady, check.call});
}

// A kernel that declares nothing may keep all its cube code where no vector core goes.
void SettleBeforeAnswering(const Checker& check, bool source_has_cube_code) {
  Core& core = check.core;
  if (source_has_cube_code && core.claim().source == Source::kNone && !core.launch_kind.is_scouted &&
      !core.is_scout()) {
    core.Wait({Pause::Reason::kAwaitScout, check.call});
  }
  Settle(check);
}

}  // namespace

void ClaimKind(const Checker& check, KernelKind kind, Source source) {
  Core& core = check.core;
  KindEvidence& evidence = core.evidence;
  const KindClaim& held = core.claim();
  if (source < held.source || (source == Source::kUse && held.source == Source::kUse)) return;
  if (kind != held.kind && !core.is_scout()) {
    const auto refuse = [&](const std::string& reason) {
      check.Fail(Rule::kCoreKind, "this makes the kernel ", NameOf(kind), ", but ", reason, kRemedy);
    };
    if (core.launch_kind.settled) refuse(DescribeClaim(held) + ", and it has run as that");
    const std::optional<Call>& earlier =
        evidence.counted || kind.vectors > 0 ? evidence.counted : evidence.as_vector;
    if (earlier) refuse(Concat(DescribeCall(*earlier), " has taken it for ", NameOf(held.kind)));
    core.usable_ub_bytes = 0;  // The next use of UB settles the kind.
  }
  evidence.claim = {kind, source, check.call};
}

void UseVectorUnit(const Checker& check) {
  Core& core = check.core;
  if (core.is_scout()) core.Leave();
  Settle(check);
  if (core.is_cube()) {
    check.Fail(Rule::kCoreKind, "only a vector core can do this, and ", DescribeClaim(core.claim()),
               core.kind().is_mixed() ? "; put the call under `if ASCEND_IS_AIV`"
                                      : "; one that uses both kinds must be MIX_AIC_1_2");
  }
  if (!core.evidence.as_vector) core.evidence.as_vector = check.call;
  core.usable_ub_bytes = kUbBytes;
}

void UseCubeUnit(const Checker& check) {
  Core& core = check.core;
  const KindEvidence& evidence = core.evidence;
  if (core.claim().source == Source::kNone && !evidence.as_vector && !evidence.has_asked)
    ClaimKind(check, kCubeOnly, Source::kUse);
  NoteCubeCode(check);
  if (core.is_scout()) core.Leave();
  Settle(check);
  if (core.is_cube()) return;
  const bool is_claimed = core.claim().source != Source::kNone;
  check.Fail(Rule::kCoreKind, "only a cube core can do this, and ",
             is_claimed
                 ? DescribeClaim(core.claim())
                 : DescribeCall(evidence.as_vector.value_or(check.call)) + " took this one for a vector core",
             core.kind().is_mixed()
                 ? "; put the call under `if ASCEND_IS_AIC`"
                 : "; a kernel that uses both kinds must be MIX_AIC_1_2, and choose with `if ASCEND_IS_AIC`");
}

bool AskIsCube(const Checker& check, bool source_has_cube_code) {
  Core& core = check.core;
  SettleBeforeAnswering(check, source_has_cube_code);
  core.evidence.has_asked = true;
  if (core.kind() == kCubeOnly && core.claim().source == Source::kUse) {
    check.Warn(Rule::kCoreKind, kWholeKernel, [&] {
      return Concat(DescribeClaim(core.claim()), ", so what is written for vector cores does not run",
                    kRemedy);
    });
  }
  if (!core.is_cube() && !core.evidence.as_vector) core.evidence.as_vector = check.call;
  return core.is_cube();
}

KernelKind AskKind(const Checker& check, bool source_has_cube_code) {
  SettleBeforeAnswering(check, source_has_cube_code);
  if (!check.core.evidence.counted) check.core.evidence.counted = check.call;
  return check.core.kind();
}

void NoteCubeCode(const Checker& check) {
  if (!check.core.evidence.cube_code) check.core.evidence.cube_code = check.call;
}

}  // namespace foothill::ascendc
