// BatchNorm's arithmetic and LayerNorm's mean, for each instruction set.
#include "ascendc/kernels/kernels.h"
#include "core/thread_scratch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ascendc/kernels/norms.cc"
#include <hwy/foreach_target.h>

#include "core/simd/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// The sums are exact for equal values, so a constant column or row is centred at exactly zero.
float MeanOf(const float* values, int64_t count) {
  WideSums even, odd;
  int64_t done = 0;
  for (; done + 2 * kLanes <= count; done += 2 * kLanes) {
    even.Add(Load(values + done));
    odd.Add(Load(values + done + kLanes));
  }
  ForEachVector(count - done,
                [&](int64_t i, auto lanes) FOOTHILL_INLINE { even.Add(Load(values + done + i, lanes)); });
  return static_cast<float>((even.Total() + odd.Total()) / static_cast<double>(count));
}

// The statistics of kVectors vectors of columns, from column `first` on.
template <class T, int kVectors, class Lanes>
HWY_INLINE void MeasureColumns(const ascendc::ColumnNorm& norm, int64_t first, Lanes lanes, float* means,
                               float* deviations) {
  constexpr int64_t kRowsPerFloatSum = 64;
  const auto load = [&](int64_t row, int v) FOOTHILL_INLINE {
    return Load(static_cast<const T*>(norm.input) + row * norm.columns + first + v * kLanes, lanes);
  };
  const auto for_each_vector = [](const auto& body) FOOTHILL_INLINE {
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) body(v);
  };
  const auto rows = static_cast<double>(norm.rows);

  // Four equal values add up exactly in float too, unless they overflow; then each row is added by itself.
  Floats mean[kVectors];
  for (const int64_t rows_in_fours : {norm.rows / 4 * 4, int64_t{0}}) {
    WideSums sums[kVectors];
    for (int64_t row = 0; row < rows_in_fours; row += 4) {
      for_each_vector([&](int v) FOOTHILL_INLINE {
        sums[v].Add((load(row, v) + load(row + 1, v)) + (load(row + 2, v) + load(row + 3, v)));
      });
    }
    for (int64_t row = rows_in_fours; row < norm.rows; ++row)
      for_each_vector([&](int v) FOOTHILL_INLINE { sums[v].Add(load(row, v)); });
    bool finite = true;
    for_each_vector([&](int v) FOOTHILL_INLINE {
      mean[v] = sums[v].DividedBy(rows);
      finite &= hn::AllTrue(FloatTag(), hn::IsFinite(mean[v]));
    });
    if (finite) break;
  }

  WideSums squares[kVectors];
  for (int64_t row = 0; row < norm.rows;) {
    Floats partial[kVectors];
    for_each_vector([&](int v) FOOTHILL_INLINE { partial[v] = Zeros(); });
    for (const int64_t end = std::min(norm.rows, row + kRowsPerFloatSum); row < end; ++row) {
      for_each_vector([&](int v) FOOTHILL_INLINE {
        const Floats centred = load(row, v) - mean[v];
        partial[v] += centred * centred;
      });
    }
    for_each_vector([&](int v) FOOTHILL_INLINE { squares[v].Add(partial[v]); });
  }

  for_each_vector([&](int v) FOOTHILL_INLINE {
    const int64_t j = first + v * kLanes;
    const Floats variance = squares[v].DividedBy(rows);
    Store(mean[v], means + j, lanes);
    Store(mean[v], static_cast<T*>(norm.mean) + j, lanes);
    Store(variance, static_cast<T*>(norm.variance) + j, lanes);
    Store(hn::Sqrt(variance + Splat(norm.epsilon)), deviations + j, lanes);
  });
}

template <class T>
void NormalizeColumnsOf(const ascendc::ColumnNorm& norm) {
  const auto* input = static_cast<const T*>(norm.input);
  const int64_t columns = norm.columns;
  ThreadScratch scratch;
  auto* mean = scratch.Take<float>(columns);
  auto* deviation = scratch.Take<float>(columns);
  int64_t done = 0;
  for (; done + 4 * kLanes <= columns; done += 4 * kLanes)
    MeasureColumns<T, 4>(norm, done, AllLanes(), mean, deviation);
  ForEachVector(columns - done, [&](int64_t j, auto lanes) FOOTHILL_INLINE {
    MeasureColumns<T, 1>(norm, done + j, lanes, mean, deviation);
  });
  // A true division and no fused multiply-add: only this order gives the reference page's digits.
  for (int64_t row = 0; row < norm.rows; ++row) {
    const T* x = input + row * columns;
    T* y = static_cast<T*>(norm.output) + row * columns;
    const Floats scale = Splat(norm.row_scales[row]);
    const Floats shift = Splat(norm.row_shifts[row]);
    ForEachVector(columns, [&](int64_t j, auto lanes) FOOTHILL_INLINE {
      const Floats unit =
          hn::Div(hn::Sub(Load(x + j, lanes), Load(mean + j, lanes)), Load(deviation + j, lanes));
      Store(hn::Add(hn::Mul(unit, scale), shift), y + j, lanes);
    });
  }
}

void NormalizeColumns(const ascendc::ColumnNorm& norm) {
  norm.type == ascendc::Type::kHalf ? NormalizeColumnsOf<Half>(norm) : NormalizeColumnsOf<float>(norm);
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill::ascendc {

float MeanOf(const float* values, int64_t count) { return FOOTHILL_DISPATCH(MeanOf)(values, count); }

void NormalizeColumns(const ColumnNorm& norm) { FOOTHILL_DISPATCH(NormalizeColumns)(norm); }

}  // namespace foothill::ascendc
#endif
