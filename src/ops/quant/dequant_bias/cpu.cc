#include "core/thread_scratch.h"
#include "ops/quant/dequant_bias/plan.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/quant/dequant_bias/cpu.cc"
#include <hwy/foreach_target.h>

#include "core/simd/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

// Rows that are taken side by side, and so share each load of the scales and the bias.
struct Band {
  int64_t rows;
  int64_t columns;
  int64_t stride;
};

// Bias is int32_t, float, or void for none. row_scale(row, i, lanes) gives the activation scales.
template <class Out, class Bias, class RowScale>
HWY_INLINE void DequantBand(const int32_t* x, Out* out, Band band, StoreMode mode, const float* weight_scale,
                            const Bias* bias, const RowScale& row_scale) {
  const int64_t distance = kPrefetchBytes / sizeof(int32_t) / std::min<int64_t>(band.rows, 2);
  ForEachOutputVector(band.columns, out, mode, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    const auto scale = Load(weight_scale + i, lanes);
    const auto addend = [&]() FOOTHILL_INLINE {
      if constexpr (std::is_void_v<Bias>) {
        return 0;
      } else {
        return Load(bias + i, lanes);
      }
    }();
    const int64_t ahead = distance + (i + distance < band.columns ? 0 : (band.rows - 1) * band.stride);
    for (int64_t row = 0, at = i; row < band.rows; ++row, at += band.stride) {
      Prefetch(x, at + ahead, lanes);
      auto value = ToFloats(Load(x + at, lanes));
      if constexpr (std::is_same_v<Bias, int32_t>) value = AddExactly(Load(x + at, lanes), addend);
      if constexpr (std::is_same_v<Bias, float>) {
        value = MulAdd(value * scale, row_scale(row, i, lanes), addend);
      } else {
        value = value * scale * row_scale(row, i, lanes);
      }
      Store(value, out + at, lanes);
    }
  });
}

template <class T>
const T* Repeated(ThreadScratch& scratch, const T* values, int64_t count, int64_t times) {
  if constexpr (std::is_void_v<T>) {
    return nullptr;
  } else {
    T* tile = scratch.Take<T>(count * times);
    std::copy_n(values, count, tile);
    for (int64_t done = 1; done < times; done *= 2)
      std::copy_n(tile, std::min(done, times - done) * count, tile + done * count);
    return tile;
  }
}

template <class Out, class Bias>
void DequantRows(const DequantBiasPlan& plan, const Frame& frame, Range rows, Range columns,
                 const float* weight_scale, const Bias* bias) {
  constexpr int64_t kLongestShortRow = 64;
  constexpr int64_t kRowsPerBlock = 32;
  const int64_t width = plan.grid.width();
  const StoreMode mode = StoreModeFor(plan.grid.numel() * sizeof(Out));
  const int32_t* x = frame.Get<int32_t>(plan.x) + columns.begin;
  Out* out = frame.Get<Out>(plan.out) + columns.begin;
  const float* activate_scale = frame.Get<float>(plan.activate_scale);
  const auto scale_of = [&](int64_t row) FOOTHILL_INLINE {
    return Splat(activate_scale != nullptr ? activate_scale[row] : 1);
  };
  if (width > kLongestShortRow) {
    // Scales that overflow the first-level cache would hold up the loads from memory. Streamed rows must all
    // reach a cache line together.
    const bool shares_scales = columns.size() > 4096 && width * sizeof(Out) % kCacheLine == 0;
    const int64_t step = shares_scales ? 4 : 1;
    for (int64_t first = rows.begin; first < rows.end; first += step) {
      DequantBand(x + first * width, out + first * width,
                  {std::min(step, rows.end - first), columns.size(), width}, mode, weight_scale, bias,
                  [&](int64_t row, int64_t /*i*/, auto /*lanes*/)
                      FOOTHILL_INLINE { return scale_of(first + row); });
    }
    return;
  }

  // Short rows are joined into one run, with the scales and the bias spelt out for each element.
  ThreadScratch scratch;
  weight_scale = Repeated(scratch, weight_scale, width, kRowsPerBlock);
  bias = Repeated(scratch, bias, width, kRowsPerBlock);
  auto* scales = scratch.Take<float>(kRowsPerBlock * width + kLanes);
  for (int64_t first = rows.begin; first < rows.end; first += kRowsPerBlock) {
    const int64_t count = std::min(kRowsPerBlock, rows.end - first);
    for (int64_t row = 0; row < count; ++row) {
      for (int64_t i = 0; i < width; i += kLanes) Store(scale_of(first + row), scales + row * width + i);
    }
    DequantBand(
        x + first * width, out + first * width, {1, count * width, 0}, StoreMode::kCached, weight_scale, bias,
        [&](int64_t /*row*/, int64_t i, auto lanes) FOOTHILL_INLINE { return Load(scales + i, lanes); });
  }
}

void DequantChunk(const DequantBiasPlan& plan, const Frame& frame, Range rows, Range columns) {
  ThreadScratch scratch;
  const auto read = [&](const Strip& strip) {
    return strip.Read(frame, columns.begin, columns.size(), scratch.Take<float>(columns.size()));
  };
  Visit(DequantBiasPlan::OutTypes{}, plan.out.dtype, [&]<class Out>() {
    const auto run = [&](const auto* bias) {
      DequantRows<Out>(plan, frame, rows, columns, read(plan.weight_scale), bias);
    };
    if (!plan.bias) {
      run(static_cast<const void*>(nullptr));
    } else if (plan.bias.operand.dtype == ACL_INT32) {
      run(frame.Get<int32_t>(plan.bias.operand) + columns.begin);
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
