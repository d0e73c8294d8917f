#pragma once

#include "support/registry.h"

namespace foothill::test {

// One column of InterleaveRope's result, for the 64 elements of x from `first` on.
inline Real RotatedFromNeighbours(const Argument& x, int64_t first, int64_t column, double cos, double sin) {
  const double even = x[first + column % 32 * 2], odd = x[first + column % 32 * 2 + 1];
  return column < 32 ? Real(even * cos) - odd * sin : Real(odd * cos) + even * sin;
}

}  // namespace foothill::test
