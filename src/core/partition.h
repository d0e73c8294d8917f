#pragma once

#include <algorithm>
#include <cstdint>

#include "core/integer_math.h"

namespace foothill {

// The longest run that a kernel takes at once: a few such runs fit the second-level cache, and one can be
// summed in float without losing accuracy.
constexpr int64_t kLongestRun = 16 * 1024;

struct Range {
  int64_t size() const { return end - begin; }
  Range Shifted(int64_t distance) const { return {begin + distance, end + distance}; }
  // The part that lies in `bounds`, which may be empty.
  Range Within(Range bounds) const {
    const int64_t first = std::clamp(begin, bounds.begin, bounds.end);
    return {first, std::clamp(end, first, bounds.end)};
  }

  int64_t begin;
  int64_t end;
};

// Cuts [0, total) into parts of one size, and a last that may be shorter.
struct Partition {
  // Parts of nearly equal size, none longer than `longest`. Their size is a multiple of `multiple`, as
  // `longest` is.
  static Partition AtMost(int64_t total, int64_t longest, int64_t multiple = 1) {
    return Into(total, DivideRoundingUp(total, longest), multiple);
  }

  // As many parts as fit when each is to be at least about `shortest` long.
  static Partition AtLeast(int64_t total, int64_t shortest) { return Into(total, total / shortest, 1); }

  static Partition Into(int64_t total, int64_t parts, int64_t multiple) {
    const int64_t size =
        parts > 1 ? RoundUp(DivideRoundingUp(total, parts), multiple) : std::max<int64_t>(total, 1);
    return {total, size, DivideRoundingUp(total, size)};
  }

  Range operator[](int64_t part) const { return {part * size, std::min(total, (part + 1) * size)}; }

  int64_t total = 0;
  int64_t size = 1;
  int64_t count = 0;
};

// Runs start on a cache line if their row does, whatever the element type.
inline Partition IntoRuns(int64_t total) { return Partition::AtMost(total, kLongestRun, 64); }

}  // namespace foothill
