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

}  // namespace foothill
