#include "core/slot_sums.h"

#include <algorithm>

#include "core/parallel.h"
#include "core/thread_scratch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/slot_sums.cc"
#include <hwy/foreach_target.h>

#include "core/simd/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

void AddSlots(const float* first, int64_t slots, int64_t stride, int64_t count, float* total) {
  ThreadScratch scratch;
  auto* sums = scratch.Take<double>(count + kLanes);
  std::fill_n(sums, count + kLanes, 0);
  for (const float* slot = first; slots > 0; --slots, slot += stride) {
    ForEachVector(count, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
      // Other cores wrote the slots, and hardware cannot foresee pieces this short.
      Prefetch(slot, 2 * stride + i, lanes);
      StoreDoubles(LoadDoubles(sums + i) + ToDoubles(Load(slot + i, lanes)), sums + i);
    });
  }
  ForEachVector(count, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    Store(RoundToFloats(LoadDoubles(sums + i)), total + i, lanes);
  });
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

Partition TilesForAddingSlots(int64_t width, int64_t slots) {
  return Partition::AtMost(width, std::clamp<int64_t>(RoundUp(kChunkElements / slots, 64), 128, 2048), 64);
}

void AddSlots(const float* first, int64_t slots, int64_t stride, int64_t count, float* total) {
  FOOTHILL_DISPATCH(AddSlots)(first, slots, stride, count, total);
}

void AddSlots(const double* first, int64_t slots, int64_t stride, int64_t count, double* total) {
  std::fill_n(total, count, 0);
  for (const double* slot = first; slots > 0; --slots, slot += stride) {
    for (int64_t i = 0; i < count; ++i) total[i] += slot[i];
  }
}

}  // namespace foothill
#endif
