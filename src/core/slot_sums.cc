#include "core/slot_sums.h"

#include <algorithm>

#include "core/parallel.h"
#include "core/thread_scratch.h"

namespace foothill {
namespace {

template <class T>
void AddInDouble(const T* first, int64_t slots, int64_t stride, int64_t count, T* total) {
  ThreadScratch scratch;
  auto* sums = scratch.Take<double>(count);
  std::fill_n(sums, count, 0);
  for (int64_t slot = 0; slot < slots; ++slot) {
    const T* values = first + slot * stride;
    for (int64_t i = 0; i < count; ++i) sums[i] += values[i];
  }
  std::transform(sums, sums + count, total, [](double sum) { return static_cast<T>(sum); });
}

}  // namespace

Partition TilesForAddingSlots(int64_t width, int64_t slots) {
  return Partition::AtMost(width, std::clamp<int64_t>(RoundUp(kChunkElements / slots, 64), 128, 2048), 64);
}

void AddSlots(const float* first, int64_t slots, int64_t stride, int64_t count, float* total) {
  AddInDouble(first, slots, stride, count, total);
}

void AddSlots(const double* first, int64_t slots, int64_t stride, int64_t count, double* total) {
  AddInDouble(first, slots, stride, count, total);
}

}  // namespace foothill
