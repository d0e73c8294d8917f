// The one chip that Foothill models, whatever SOC_VERSION says: an Atlas A2.
#pragma once

#include <cstdint>

namespace foothill::ascendc {

inline constexpr int64_t kBlockBytes = 32;
inline constexpr int64_t kRepeatBytes = 256;
inline constexpr int64_t kUbBytes = 192 << 10;
inline constexpr int64_t kVectorCores = 48;
inline constexpr int64_t kSystemWorkspaceBytes = 16 << 20;

constexpr int64_t RoundUpToBlock(int64_t bytes) {
  return (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
}

}  // namespace foothill::ascendc
