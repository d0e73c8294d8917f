// The last step of a reduction. Each chunk has left its partial sums in a slot of its own; adding the slots
// in order gives the same bits whichever threads computed them.
#pragma once

#include <cstdint>

#include "core/partition.h"

namespace foothill {

// Cuts a slot's `width` sums into tiles, each worth a chunk.
Partition TilesForAddingSlots(int64_t width, int64_t slots);

// total[i] = the sum over s of first[s * stride + i], added in double, for a tile of `count` sums.
void AddSlots(const float* first, int64_t slots, int64_t stride, int64_t count, float* total);
void AddSlots(const double* first, int64_t slots, int64_t stride, int64_t count, double* total);

}  // namespace foothill
