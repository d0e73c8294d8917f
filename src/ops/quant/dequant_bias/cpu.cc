#include "core/thread_scratch.h"
#include "ops/quant/dequant_bias/plan.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/quant/dequant_bias/cpu.cc"
#include <hwy/foreach_target.h>

#include "core/simd/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

constexpr int64_t kLongestShortRow = 512;

// Bias is int32_t, float, or void for none.
template <class Out, class Bias>
void DequantRows(const DequantBiasPlan& plan, const Frame& frame, Range rows, Range columns,
                 const float* weight_scale, const Bias* bias) {
  const int64_t width = plan.grid.width();

  const float* activate_scale = frame.Get<float>(plan.activate_scale);
  // Whole vectors are much cheaper than a ragged end, and the next rows overwrite what spills into them.
  const int64_t padded = width <= kLongestShortRow ? RoundUp(width, kLanes) : columns.size();
  const StoreMode mode =
      padded == columns.size() ? StoreModeFor(plan.grid.numel() * sizeof(Out)) : StoreMode::kCached;
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    const int64_t count = padded <= (rows.end - row) * width ? padded : width;
    const int32_t* x = frame.Get<int32_t>(plan.x) + row * width + columns.begin;
    Out* out = frame.Get<Out>(plan.out) + row * width + columns.begin;
    const Floats row_scale = Splat(activate_scale != nullptr ? activate_scale[row] : 1);
    ForEachOutputVector(count, out, mode, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
      PrefetchAhead(x + i, lanes);
      auto value = ToFloats(Load(x + i, lanes));
      if constexpr (std::is_same_v<Bias, int32_t>)
        value = AddExactly(Load(x + i, lanes), Load(bias + i, lanes));
      value = value * Load(weight_scale + i, lanes);
      if constexpr (std::is_same_v<Bias, float>) {
        value = MulAdd(value, row_scale, Load(bias + i, lanes));
      } else {
        value = value * row_scale;
      }
      Store(value, out + i, lanes);
    });
  }
}

void DequantChunk(const DequantBiasPlan& plan, const Frame& frame, Range rows, Range columns) {
  ThreadScratch scratch;
  const auto padded = [&]<class T>(const T* values) -> const T* {
    if (plan.grid.width() > kLongestShortRow) return values;
    T* tile = scratch.Take<T>(columns.size() + kLanes);
    std::fill_n(std::copy_n(values, columns.size(), tile), kLanes, 0);
    return tile;
  };
  const auto read = [&](const Strip& strip) {
    return padded(strip.Read(frame, columns.begin, columns.size(), scratch.Take<float>(columns.size())));
  };
  Visit(DequantBiasPlan::OutTypes{}, plan.out.dtype, [&]<class Out>() {
    const auto run = [&](const auto* bias) {
      DequantRows<Out>(plan, frame, rows, columns, read(plan.weight_scale), bias);
    };
    if (!plan.bias) {
      run(static_cast<const void*>(nullptr));
    } else if (plan.bias.operand.dtype == ACL_INT32) {
      run(padded(frame.Get<int32_t>(plan.bias.operand) + columns.begin));
    } else {
      run(read(plan.bias));
    }
  });
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void foothill::DequantBiasOnCpu(const DequantBiasPlan& plan, const Frame& frame) {
  plan.grid.ForEachChunk([&](const RowChunk& chunk) {
    FOOTHILL_DISPATCH(DequantChunk)(plan, frame, chunk.rows, chunk.columns);
  });
}
#endif
