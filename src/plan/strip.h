#pragma once

#include <cstdint>

#include "core/store_mode.h"
#include "runtime/frame.h"

namespace foothill {

// A side tensor (a scale, a bias, a statistic) as evenly spaced elements of any real type. Kernels move it a
// tile at a time as floats, so its type neither multiplies their instantiations nor costs workspace.
struct Strip {
  explicit operator bool() const { return static_cast<bool>(operand); }

  // Elements [begin, begin + count): in `tile`, or where they lie if they are dense floats. An absent strip
  // reads as copies of `absent`.
  const float* Read(const Frame& frame, int64_t begin, int64_t count, float* tile, float absent = 0) const;
  void ReadInto(const Frame& frame, int64_t begin, int64_t count, double* values, double absent = 0) const;

  // Both round once, and do nothing for an absent strip.
  void Write(const Frame& frame, int64_t begin, int64_t count, const float* values,
             StoreMode mode = StoreMode::kCached) const;
  void Write(const Frame& frame, int64_t begin, int64_t count, const double* values,
             StoreMode mode = StoreMode::kCached) const;

  Operand operand;
  int64_t stride = 1;
};

}  // namespace foothill
