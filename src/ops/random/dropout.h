#pragma once

#include <cstdint>

namespace foothill {

// Element i is kept if the top 24 bits of word `offset + i` of the seed's Philox sequence, as a fraction, are
// at least `share`.
struct RandomDrops {
  // Gives `kept` or 0 for each of the elements from `first` on.
  void Draw(uint64_t first, int64_t count, float kept, float* factors) const;

  uint64_t seed = 0;
  uint64_t offset = 0;
  float share = 0;
};

}  // namespace foothill
