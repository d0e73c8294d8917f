#pragma once

#include <cstdint>
#include <vector>

#include "core/convert.h"

namespace foothill {

// The positions of the first `count` elements, one or more, of a line of OrderedTypes in sorted order. Equal
// elements keep their order, and NaN is the greatest.
std::vector<int64_t> Rank(const Matrix& line, int64_t length, int64_t count, bool descending);

}  // namespace foothill
