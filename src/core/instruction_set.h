#pragma once

#include <string_view>
#include <vector>

namespace foothill {

// kBaseline needs nothing beyond the architecture itself. On 64-bit Arm that includes NEON.
enum class InstructionSet { kAvx512, kAvx2, kBaseline };

const char* NameOf(InstructionSet set);

// Fastest first.
const std::vector<InstructionSet>& AvailableInstructionSets();

// The fastest available, unless FOOTHILL_ISA or ChooseInstructionSet says otherwise.
InstructionSet CurrentInstructionSet();
void ChooseInstructionSet(std::string_view name);

// Whether AVX-512 comes with a conversion to bfloat16. One instruction does not repay another copy of every
// kernel, so they test this as they go.
extern const bool kProcessorRoundsToBFloat16;

}  // namespace foothill
