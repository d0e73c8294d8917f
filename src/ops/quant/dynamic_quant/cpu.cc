#include <bit>
#include <cmath>
#include <limits>

#include "ops/quant/dynamic_quant/plan.h"
#include "plan/strip_window.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/quant/dynamic_quant/cpu.cc"
#include <hwy/foreach_target.h>

#include "core/simd/fold-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();

struct Quantization {
  float scale;
  float offset;
};

Quantization QuantizationFor(Extremes extremes, bool asymmetric) {
  const auto step = static_cast<float>((static_cast<double>(extremes.highest) - extremes.lowest) / 255);
  // A constant row has no range to spread out, but the symmetric rule represents it exactly.
  if (asymmetric && step != 0) return {step, 127 - extremes.highest / step};
  return {std::max(std::abs(extremes.lowest), std::abs(extremes.highest)) / 127, 0};
}

// Divides with three multiplications, several times as fast, and rounds as division does (Markstein, 1990).
class Divisor {
 public:
  // Beyond these, the reciprocal or the remainder could be subnormal.
  static bool Suits(float value) { return value > 0x1p-60F && value < 0x1p60F; }

  explicit HWY_INLINE Divisor(float value) : value_(Splat(value)), reciprocal_(Splat(1 / value)) {}

  template <class V>
  HWY_INLINE V Into(V dividend) const {
    if constexpr (FOOTHILL_HAS_HALF_AND_FMA) {
      const V estimate = dividend * reciprocal_;
      return MulAdd(NegMulAdd(estimate, value_, dividend), reciprocal_, estimate);
    } else {
      return dividend / value_;
    }
  }

 private:
  Floats value_;
  Floats reciprocal_;
};

// Writes x * smooth to `values`. This pass fetches the first half of the row that lies `ahead`, and Quantize
// the second.
template <class T>
Extremes Smooth(const T* x, const float* smooth, int64_t count, float* values, int64_t ahead) {
  // Min and Max of floats lose NaN. As signed integers, the largest is the highest value or a NaN, if any has
  // a clear sign. As unsigned ones it is the lowest value or a NaN, if any has a set sign.
  const Floats first = Splat(static_cast<float>(x[0]) * smooth[0]);
  Pair<Ints> most_signed{AsInts(first), AsInts(first)};
  Pair<Words> most_unsigned{AsWords(first), AsWords(first)};
  ForEachPair(0, count, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    Prefetch(x, ahead + i / 2, lanes);
    const auto v = Padded(Load(x + i, lanes) * Load(smooth + i, lanes), lanes, first);
    Store(v, values + i, lanes);
    most_signed = Max(most_signed, AsInts(v));
    most_unsigned = Max(most_unsigned, AsWords(v));
  });
  const auto largest = [](auto pair) FOOTHILL_INLINE {
    const auto lanes = hn::Max(pair.low, pair.high);
    return std::bit_cast<float>(hn::GetLane(hn::MaxOfLanes(hn::DFromV<decltype(lanes)>(), lanes)));
  };
  const Extremes extremes{largest(most_unsigned), largest(most_signed)};
  if (std::isnan(extremes.lowest) || std::isnan(extremes.highest)) return {kNaN, kNaN};

  const auto value_at = [&](int64_t i, auto lanes) FOOTHILL_INLINE { return Load(values + i, lanes); };
  return {std::signbit(extremes.lowest) ? extremes.lowest : Fold<KeepingSmallest>(count, value_at),
          std::signbit(extremes.highest) ? Fold<KeepingLargest>(count, value_at) : extremes.highest};
}

template <class T>
void Quantize(float* values, int64_t count, Quantization rule, int8_t* y, StoreMode mode, const T* x,
              int64_t ahead) {
  if (rule.scale == 0 || !std::isfinite(rule.scale)) {
    std::memset(y, 0, count);
    return;
  }
  if (!Divisor::Suits(rule.scale)) {
    std::transform(values, values + count, values, [&](float value) { return value / rule.scale; });
    rule.scale = 1;
  }
  // A true quotient: 16-bit data often lands on a tie, which a reciprocal alone would miss.
  const Divisor scale(rule.scale);
  const Floats offset = Splat(rule.offset);
  ForEachOutputVector(count, y, mode, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    Prefetch(x, ahead + (count + i) / 2, lanes);
    Store(scale.Into(Load(values + i, lanes)) + offset, y + i, lanes);
  });
}

// Calls visit(row, x, smooth) for each row of the chunk, with the smoothing scales of its group.
template <class T, class Visitor>
void ForEachRow(const DynamicQuantPlan& plan, const Frame& frame, const RowChunk& chunk,
                const Visitor& visit) {
  ThreadScratch scratch;
  auto* tile = scratch.Take<float>(chunk.columns.size());
  const int32_t* ends = frame.Get<int32_t>(plan.group_ends);
  for (int64_t row = chunk.rows.begin; row < chunk.rows.end;) {
    const int64_t group = ends != nullptr ? std::upper_bound(ends, ends + plan.group_count, row) - ends : 0;
    const int64_t end = ends != nullptr ? std::min<int64_t>(ends[group], chunk.rows.end) : chunk.rows.end;
    const float* smooth = plan.smooth.Read(frame, group * plan.grid.width() + chunk.columns.begin,
                                           chunk.columns.size(), tile, 1);
    for (; row < end; ++row) visit(row, plan.x.At<T>(frame, row, chunk.columns.begin), smooth);
  }
}

template <class T>
void QuantizeAll(const DynamicQuantPlan& plan, const Frame& frame) {
  const RowGrid& grid = plan.grid;
  const auto extremes_of = [&](int64_t row) { return frame.Get(plan.run_extremes) + row * grid.runs.count; };
  if (grid.splits_rows()) {
    grid.ForEachChunk([&](const RowChunk& chunk) {
      ThreadScratch scratch;
      auto* values = scratch.Take<float>(chunk.columns.size());
      ForEachRow<T>(plan, frame, chunk, [&](int64_t row, const T* x, const float* smooth) {
        extremes_of(row)[chunk.run] = Smooth(x, smooth, chunk.columns.size(), values, 0);
      });
    });
    for (int64_t row = 0; row < grid.row_count(); ++row) {
      Extremes* parts = extremes_of(row);
      for (int64_t run = 1; run < grid.runs.count; ++run) {
        // std::min and std::max keep a NaN that comes first.
        parts[0] = std::isnan(parts[run].lowest) ? parts[run]
                                                 : Extremes{std::min(parts[0].lowest, parts[run].lowest),
                                                            std::max(parts[0].highest, parts[run].highest)};
      }
    }
  }

  grid.ForEachChunk([&](const RowChunk& chunk) {
    const int64_t count = chunk.columns.size();
    const int64_t ahead = RowsToPrefetchAhead<T>(count) * plan.x.stride;
    ThreadScratch scratch;
    auto* values = scratch.Take<float>(count);
    StripWriter scales(plan.scale, frame, scratch, 1);
    StripWriter offsets(plan.offset, frame, scratch, 1);
    ForEachRow<T>(plan, frame, chunk, [&](int64_t row, const T* x, const float* smooth) {
      const Extremes of_run = Smooth(x, smooth, count, values, ahead);
      const Extremes extremes = grid.splits_rows() ? *extremes_of(row) : of_run;
      const Quantization rule = QuantizationFor(extremes, static_cast<bool>(plan.offset));
      Quantize(values, count, rule, plan.y.At<int8_t>(frame, row, chunk.columns.begin),
               StoreModeFor(grid.numel()), x, ahead);
      if (chunk.run != 0) return;
      *scales.At(row) = rule.scale;
      *offsets.At(row) = rule.offset;
    });
    scales.Flush();
    offsets.Flush();
  });
}

}  // namespace

void DynamicQuant(const DynamicQuantPlan& plan, const Frame& frame) {
  Visit(FloatTypes{}, plan.x.operand.dtype, [&]<class T>() { QuantizeAll<T>(plan, frame); });
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void foothill::DynamicQuantOnCpu(const DynamicQuantPlan& plan, const Frame& frame) {
  // The groups are data, so only now can they be checked.
  if (const int32_t* ends = frame.Get<int32_t>(plan.group_ends)) {
    for (int64_t group = 0; group < plan.group_count; ++group) {
      const int32_t start = group > 0 ? ends[group - 1] : 0;
      Require(ends[group] >= start, "groupIndexOptional[", group, "] is ", ends[group],
              ", but must be at least ", start);
    }
    Require(ends[plan.group_count - 1] == plan.grid.row_count(), "groupIndexOptional ends with ",
            ends[plan.group_count - 1], ", but x has ", plan.grid.row_count(), " rows");
  }
  FOOTHILL_DISPATCH(DynamicQuant)(plan, frame);
}
#endif
