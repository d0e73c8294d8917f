#include "operators/memory_floor.h"

#include <algorithm>

#include "core/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "operators/memory_floor.cc"
#include <hwy/foreach_target.h>

#include "core/simd/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

// In each step every buffer moves on by its `size`, a whole number of cache lines.
void MoveSteps(const bench::Traffic& steps, bench::FloorVariant variant, int64_t begin, int64_t end) {
  constexpr size_t kFloatBytes = sizeof(float);
  constexpr int64_t kPerLine = kCacheLine / kFloatBytes;
  Floats value = Splat(-1.5F);
  for (int64_t step = begin; step < end; ++step) {
    for (const bench::Bytes read : steps.reads) {
      const auto* line = reinterpret_cast<const float*>(read.data + step * read.size);
      for (const float* last = line + read.size / kFloatBytes; line < last; line += kPerLine) {
        if (variant.prefetch_bytes > 0)
          Prefetch(line, variant.prefetch_bytes / static_cast<int64_t>(sizeof(float)));
        for (int64_t i = 0; i < kPerLine; i += kLanes) value = hn::Xor(value, Load(line + i));
      }
    }
    for (const bench::Bytes write : steps.writes) {
      auto* line = reinterpret_cast<float*>(write.data + step * write.size);
      // 1 or -1, so that an operator that works in place goes on seeing ordinary numbers.
      const Floats ordinary = hn::CopySign(Splat(1), value);
      for (const float* last = line + write.size / kFloatBytes; line < last; line += kPerLine) {
        for (int64_t i = 0; i < kPerLine; i += kLanes) {
          variant.streamed_stores ? Store(ordinary, line + i, StreamedLanes()) : Store(ordinary, line + i);
        }
      }
    }
  }
  const volatile float keeps_the_loads = SumOf(value);
  static_cast<void>(keeps_the_loads);
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill::bench {

void MoveBytes(const Traffic& traffic, FloorVariant variant) {
  constexpr int64_t kLongestStep = 512;
  Traffic steps = traffic;
  int64_t count = 1;
  for (auto* buffers : {&steps.reads, &steps.writes}) {
    for (const Bytes& buffer : *buffers) count = std::max(count, buffer.size / kLongestStep);
  }
  // Rounding down leaves out small side tensors, which only makes the floor harder to reach.
  for (auto* buffers : {&steps.reads, &steps.writes}) {
    for (Bytes& buffer : *buffers) buffer.size = buffer.size / count / 64 * 64;
    std::erase_if(*buffers, [](const Bytes& buffer) { return buffer.size == 0; });
  }
  const auto move = ForInstructionSet(AvailableInstructionSets().front(), FOOTHILL_COPIES_OF(MoveSteps));
  ParallelRanges(count, std::clamp<int64_t>(count / 64, 256, 4096),
                 [&](int64_t begin, int64_t end) { move(steps, variant, begin, end); });
}

}  // namespace foothill::bench
#endif
