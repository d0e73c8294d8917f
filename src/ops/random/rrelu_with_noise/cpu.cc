#include "core/parallel.h"
#include "ops/random/rrelu_with_noise/plan.h"
#include "plan/row_reader.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/random/rrelu_with_noise/cpu.cc"
#include <hwy/foreach_target.h>

#include "core/simd/loops-inl.h"
#include "core/simd/philox-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

// `self` is the element at `begin`. With `streams`, both outputs start a cache line there.
template <class T>
HWY_NOINLINE void RReluRun(const RReluPlan& plan, const Frame& frame, const T* self, int64_t begin,
                           int64_t end, bool streams) {
  constexpr int64_t kStep = PhiloxReader::kWordsPerRead;
  T* noise = frame.Get<T>(plan.noise);
  T* out = frame.Get<T>(plan.out);
  PhiloxReader random(plan.random, plan.position + begin);
  const Floats middle = Splat(plan.slopes.middle);
  const Floats step = Splat(plan.slopes.step);
  const Floats lowest = Splat(plan.slopes.lowest);
  const Floats highest = Splat(plan.slopes.highest);
  const bool is_in_place = out + begin == self;

  const uint32_t* words = nullptr;
  const auto apply = [&](int64_t start, int64_t i, auto noise_lanes, auto out_lanes) FOOTHILL_INLINE {
    const auto x = Load(self + i, out_lanes);
    const auto k = ToFloats(Load(reinterpret_cast<const int32_t*>(words) + i, out_lanes));
    const auto slope = Min(Max(middle + k * step, lowest), highest);
    const auto factor = ForStoringAs<T>(IfThenElse(x <= Zeros(), slope, Splat(1)));
    Store(factor, noise + start + i, noise_lanes);
    // Rounded first, so that out is self times the noise that the backward pass will read.
    Store(x * RoundTo<T>(factor), out + start + i, out_lanes);
  };

  for (; begin < end; begin += kStep, self += kStep) {
    const int64_t count = std::min(end - begin, kStep);
    for (int64_t i = 0; i < kStep; i += kCacheLine / sizeof(T)) PrefetchAhead(self + i);
    words = random.Read();
    const bool streams_step = streams && count % (2 * kLanes) == 0;
    if (streams_step && !is_in_place) {
      for (int64_t i = 0; i < count; i += 2 * kLanes)
        apply(begin, i, Twice<StreamedLanes>(), Twice<StreamedLanes>());
    } else if (streams_step) {
      for (int64_t i = 0; i < count; i += 2 * kLanes)
        apply(begin, i, Twice<StreamedLanes>(), Twice<AllLanes>());
    } else {
      ForEachPair(0, count, [&](int64_t i, auto lanes) FOOTHILL_INLINE { apply(begin, i, lanes, lanes); });
    }
  }
}

template <class T>
void RReluRange(const RReluPlan& plan, const Frame& frame, const T* self, int64_t begin, int64_t end) {
  // Streaming needs both outputs to reach a cache line together.
  const int64_t head = ElementsToNextLine(frame.Get<T>(plan.out) + begin);
  const bool streams = head == ElementsToNextLine(frame.Get<T>(plan.noise) + begin) &&
                       StoreModeFor(2 * plan.count * sizeof(T)) == StoreMode::kStreamed;
  const int64_t split = streams ? std::min(begin + head, end) : begin;
  if (begin < split) RReluRun<T>(plan, frame, self, begin, split, false);
  RReluRun<T>(plan, frame, self + (split - begin), split, end, streams);
}

void RReluChunk(const RReluPlan& plan, const Frame& frame, int64_t begin, int64_t end) {
  const Range rows{begin / plan.width, DivideRoundingUp(end, plan.width)};
  ThreadScratch scratch;
  RowReader self(plan.self, frame, scratch, plan.width, rows.end);
  Visit(FloatTypes{}, plan.out.dtype, [&]<class T>() {
    for (int64_t row = rows.begin, start = row * plan.width; row < rows.end; ++row, start += plan.width) {
      const Range part = Range{begin, end}.Within({start, start + plan.width});
      RReluRange(plan, frame, self.At<T>(row) + (part.begin - start), part.begin, part.end);
    }
  });
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void foothill::RReluOnCpu(const RReluPlan& plan, const Frame& frame) {
  const int64_t chunk = plan.self.column_stride == 1
                            ? ChunkElementsFor(plan.count)
                            : plan.width * RowReader::RowsPerBand(plan.out.dtype, plan.width);
  ParallelRanges(plan.count, chunk, [&](int64_t begin, int64_t end) {
    FOOTHILL_DISPATCH(RReluChunk)(plan, frame, begin, end);
  });
}
#endif
