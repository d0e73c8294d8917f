// The one chip that Foothill models, whatever SOC_VERSION says: an Atlas A2. Hosts may be C++11.
#pragma once

#include <cstdint>

namespace foothill {
namespace ascendc {

constexpr int64_t kBlockBytes = 32;
constexpr int64_t kRepeatBytes = 256;
constexpr int64_t kUbBytes = 192 << 10;
constexpr int64_t kL1Bytes = 512 << 10;
constexpr int64_t kL0ABytes = 64 << 10;
constexpr int64_t kL0BBytes = 64 << 10;
constexpr int64_t kL0CBytes = 128 << 10;
constexpr int64_t kBiasTableBytes = 1 << 10;
// The cube unit works on fractals: this many rows of one block each.
constexpr int64_t kFractalRows = 16;
constexpr int64_t kFractalBytes = kFractalRows * kBlockBytes;
constexpr int64_t kVectorCores = 48;
constexpr int64_t kSystemWorkspaceBytes = 16 << 20;

constexpr int64_t RoundUpToBlock(int64_t bytes) {
  return (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
}

}  // namespace ascendc
}  // namespace foothill
