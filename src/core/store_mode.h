#pragma once

#include <cstdint>

namespace foothill {

// An ordinary store first reads the line that it overwrites. A streamed one does not, but leaves nothing in
// the cache for the next operator. ParallelFor makes streamed stores visible before it returns.
enum class StoreMode { kCached, kStreamed };

constexpr StoreMode StoreModeFor(int64_t output_bytes) {
  constexpr int64_t kTooLargeToStayCached = 8 << 20;
  return output_bytes >= kTooLargeToStayCached ? StoreMode::kStreamed : StoreMode::kCached;
}

// For an output that may be the very memory that the kernel reads, whose lines are then in the cache already.
constexpr StoreMode UnlessInPlace(StoreMode mode, const void* output, const void* input) {
  return output == input ? StoreMode::kCached : mode;
}

}  // namespace foothill
