// The memories on the chip, and the positions that name them.
#pragma once

#include <array>
#include <cstdint>

#include "ascendc/detail/enums.h"

namespace foothill::ascendc {

enum class Memory : uint8_t { kUb, kL1, kL0A, kL0B, kL0C, kBiasTable };

// Copies to the bias table count in these.
constexpr int64_t kBiasBlockBytes = 64;

struct MemoryTraits {
  const char* name;
  int64_t bytes;
  int64_t alignment;  // Of its buffers, and of most operands.
};
inline constexpr std::array<MemoryTraits, 6> kMemories = {{
    {"UB", kUbBytes, kBlockBytes},
    {"L1", kL1Bytes, kBlockBytes},
    {"L0A", kL0ABytes, kFractalBytes},
    {"L0B", kL0BBytes, kFractalBytes},
    {"L0C", kL0CBytes, kFractalBytes},
    {"the bias table", kBiasTableBytes, kBiasBlockBytes},
}};
constexpr const MemoryTraits& TraitsOf(Memory memory) { return kMemories[static_cast<size_t>(memory)]; }

constexpr Memory MemoryOf(AscendC::TPosition position) {
  switch (position) {
    using enum AscendC::TPosition;
    // clang-format off
    case A1: case B1: case C1: case TSCM: return Memory::kL1;
    case A2: return Memory::kL0A;
    case B2: return Memory::kL0B;
    case CO1: return Memory::kL0C;
    case C2: return Memory::kBiasTable;
    default: return Memory::kUb;
      // clang-format on
  }
}

constexpr const char* NameOf(AscendC::TPosition position) {
  constexpr std::array kNames = {"VECCALC", "A1",  "A2",    "B1",     "B2",      "C1",      "C2",
                                 "CO1",     "CO2", "VECIN", "VECOUT", "VECCALC", "VECCALC", "TSCM"};
  return kNames[static_cast<size_t>(position) % kNames.size()];
}

}  // namespace foothill::ascendc
