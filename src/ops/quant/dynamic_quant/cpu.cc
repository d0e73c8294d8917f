#include <cmath>
#include <limits>

#include "ops/quant/dynamic_quant/plan.h"
#include "plan/strip_window.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/quant/dynamic_quant/cpu.cc"
#include <hwy/foreach_target.h>

#include "core/simd/loops-inl.h"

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

// This pass fetches the first half of the row that lies `ahead`, and Quantize the second.
template <class T>
Extremes ExtremesOf(const T* x, const float* smooth, int64_t count, int64_t ahead) {
  const auto value_at = [&](int64_t i) { return static_cast<float>(x[i]) * smooth[i]; };
  const Floats first = Splat(value_at(0));
  Pair<Floats> lowest{first, first};
  Pair<Floats> highest{first, first};
  Pair<Floats> zero_unless_special{Zeros(), Zeros()};
  ForEachPair(0, count, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    Prefetch(x, ahead + i / 2, lanes);
    const auto v = Padded(Load(x + i, lanes) * Load(smooth + i, lanes), lanes, first);
    lowest = Min(lowest, v);
    highest = Max(highest, v);
    zero_unless_special = MulAdd(v, Zeros(), zero_unless_special);
  });
  // Min and Max lose NaN.
  if (std::isnan(SumOf(zero_unless_special.low + zero_unless_special.high))) {
    for (int64_t i = 0; i < count; ++i) {
      if (std::isnan(value_at(i))) return {kNaN, kNaN};
    }
  }
  return {MinOf(Min(lowest.low, lowest.high)), MaxOf(Max(highest.low, highest.high))};
}

template <class T>
void Quantize(const T* x, const float* smooth, int64_t count, Quantization rule, int8_t* y, StoreMode mode,
              int64_t ahead) {
  if (rule.scale == 0 || !std::isfinite(rule.scale)) {
    std::memset(y, 0, count);
    return;
  }
  const Floats scale = Splat(rule.scale);
  const Floats offset = Splat(rule.offset);
  ForEachOutputVector(count, y, mode, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    Prefetch(x, ahead + (count + i) / 2, lanes);
    // A true division: 16-bit data often lands on a tie, which a reciprocal would miss.
    Store(Load(x + i, lanes) * Load(smooth + i, lanes) / scale + offset, y + i, lanes);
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
      ForEachRow<T>(plan, frame, chunk, [&](int64_t row, const T* x, const float* smooth) {
        extremes_of(row)[chunk.run] = ExtremesOf(x, smooth, chunk.columns.size(), 0);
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
    StripWriter scales(plan.scale, frame, scratch, 1);
    StripWriter offsets(plan.offset, frame, scratch, 1);
    ForEachRow<T>(plan, frame, chunk, [&](int64_t row, const T* x, const float* smooth) {
      const Extremes extremes = grid.splits_rows() ? *extremes_of(row) : ExtremesOf(x, smooth, count, ahead);
      const Quantization rule = QuantizationFor(extremes, static_cast<bool>(plan.offset));
      Quantize(x, smooth, count, rule, plan.y.At<int8_t>(frame, row, chunk.columns.begin),
               StoreModeFor(grid.numel()), ahead);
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
