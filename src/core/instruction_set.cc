#include "core/instruction_set.h"

#include <hwy/detect_targets.h>

#include <atomic>
#include <optional>
#include <string>

#include "core/error.h"
#include "core/machine.h"

namespace foothill {
namespace {

// Asking Highway would need its shared library, whose name other copies in a process may have taken.
int64_t TargetsOfThisCpu() {
#if HWY_ARCH_X86
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2"))
    return 0;
  const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  return has_avx512 ? HWY_AVX3 | HWY_AVX2 : HWY_AVX2;
#else
  return 0;
#endif
}

InstructionSet Named(const char* setting, std::string_view name) {
  std::string choices;
  for (const InstructionSet set : AvailableInstructionSets()) {
    if (name == NameOf(set)) return set;
    choices += Concat(choices.empty() ? "" : ", ", NameOf(set));
  }
  Fail(ACL_ERROR_INVALID_PARAM, setting, " is \"", name, "\", but this machine runs ", choices);
}

std::atomic<InstructionSet>& Chosen() {
  static std::atomic<InstructionSet> chosen = [] {
    const std::optional<std::string> name = EnvironmentText("FOOTHILL_ISA");
    return name ? Named("FOOTHILL_ISA", *name) : AvailableInstructionSets().front();
  }();
  return chosen;
}

}  // namespace

#if HWY_ARCH_X86
const bool kProcessorRoundsToBFloat16 =
    (TargetsOfThisCpu() & HWY_AVX3) != 0 && __builtin_cpu_supports("avx512bf16");
#else
const bool kProcessorRoundsToBFloat16 = false;
#endif

const char* NameOf(InstructionSet set) {
  if (set == InstructionSet::kAvx512) return "avx512";
  if (set == InstructionSet::kAvx2) return "avx2";
  return HWY_ARCH_ARM_A64 ? "neon" : "baseline";
}

const std::vector<InstructionSet>& AvailableInstructionSets() {
  static const auto* sets = [] {
    const int64_t targets = TargetsOfThisCpu() & HWY_TARGETS;
    auto* found = new std::vector<InstructionSet>;
    if ((targets & HWY_AVX3) != 0) found->push_back(InstructionSet::kAvx512);
    if ((targets & HWY_AVX2) != 0) found->push_back(InstructionSet::kAvx2);
    found->push_back(InstructionSet::kBaseline);
    return found;
  }();
  return *sets;
}

InstructionSet CurrentInstructionSet() { return Chosen().load(std::memory_order_relaxed); }

void ChooseInstructionSet(std::string_view name) { Chosen() = Named("name", name); }

}  // namespace foothill
