// A pool is separable: it folds each window's rows into one, and then folds along that.
#include "ops/convolution/pools.h"

#include "aclnnop/aclnn_avgpool2d.h"
#include "aclnnop/aclnn_max_pool.h"
#include "core/thread_scratch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/convolution/pools.cc"
#include <hwy/foreach_target.h>

#include "core/simd/fold-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// The most input columns that wait in floats.
constexpr int64_t kWidestSpan = 64 * 1024;

// to[i] = the fold of from[i], from[i + step] and so on, `taps` in all.
template <class Way, class T>
HWY_INLINE void FoldTaps(float* to, const T* from, int64_t count, int64_t step, int64_t taps, int64_t ahead) {
  const auto fold = [&](int64_t first, int64_t end, int64_t i, auto lanes) FOOTHILL_INLINE {
    Floats total = Splat(Way::kStart);
    for (int64_t tap = first; tap < end; ++tap) {
      Prefetch(from, tap * step + i + ahead, lanes);
      total = Way::Merge(total, Load(from + tap * step + i, lanes));
    }
    return total;
  };
  constexpr int64_t kLongestChain = 64;
  if (!std::is_same_v<Way, Adding> || taps <= kLongestChain)
    return ForEachVector(
        count, [&](int64_t i, auto lanes) FOOTHILL_INLINE { Store(fold(0, taps, i, lanes), to + i); });
  ForEachVector(count, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    WideSums sums;
    for (int64_t tap = 0; tap < taps; tap += kLongestChain)
      sums.Add(fold(tap, std::min(taps, tap + kLongestChain), i, lanes));
    Store(sums.DividedBy(1), to + i);
  });
}

template <class Way, class T>
class Pooler {
 public:
  Pooler(const PoolPlan& plan, const T* x, const Tile& tile)
      : plan_(plan),
        down_(plan.vertical),
        across_(plan.horizontal),
        tile_(tile),
        plane_(x + tile.plane * down_.size * across_.size) {}

  void Run() {
    const int64_t reach = (across_.taps - 1) * across_.dilation + 1;
    span_ = Range{across_.Start(tile_.columns.begin), across_.Start(tile_.columns.end - 1) + reach}.Within(
        {0, across_.size});
    const bool is_dense_enough = across_.stride <= kLanes && span_.size() <= kWidestSpan;
    const Range whole =
        across_.OutputsInside(0).Within(across_.OutputsInside(across_.taps - 1)).Within(tile_.columns);
    whole_ = is_dense_enough ? whole : Range{tile_.columns.end, tile_.columns.end};
    pitch_ = RoundUp(std::clamp<int64_t>(span_.size(), 1, kWidestSpan), kLanes);
    const int64_t band = std::clamp<int64_t>(kTileElements / pitch_, 1, tile_.rows.size());
    folded_rows_ = scratch_.Take<float>(band * pitch_);
    windows_ = scratch_.Take<float>(band * pitch_);
    for (int64_t row = tile_.rows.begin; row < tile_.rows.end; row += band)
      RunBand({row, std::min(tile_.rows.end, row + band)});
    if constexpr (std::is_same_v<Way, Adding>) Divide();
  }

 private:
  float* OutputAt(int64_t row, int64_t column) const {
    return static_cast<float*>(tile_.data) + (row - tile_.rows.begin) * tile_.columns.size() +
           (column - tile_.columns.begin);
  }

  void FoldRows(float* to, int64_t row, Range columns) const {
    const Range taps = down_.TapsInside(row);
    const int64_t first = taps.size() > 0 ? down_.Start(row) + taps.begin * down_.dilation : 0;
    FoldTaps<Way>(to, plane_ + first * across_.size + columns.begin, columns.size(),
                  taps.size() > 1 ? down_.dilation * across_.size : 0, taps.size(),
                  2 * kPrefetchBytes / sizeof(T));
  }

  // Each step covers all the rows before the next reads them, which would otherwise wait for the stores.
  void RunBand(Range rows) {
    const bool fits = span_.size() <= kWidestSpan;
    for (int64_t r = 0; r < rows.size() && fits; ++r)
      FoldRows(folded_rows_ + r * pitch_, rows.begin + r, span_);
    if (whole_.size() > 0) {
      // Windows at every position, of which the outputs then take their own.
      const int64_t stride = across_.stride;
      const float* first = folded_rows_ + (across_.Start(whole_.begin) - span_.begin);
      FoldTaps<Way>(windows_, first, (rows.size() - 1) * pitch_ + (whole_.size() - 1) * stride + 1,
                    across_.dilation, across_.taps, 0);
      for (int64_t r = 0; r < rows.size(); ++r) {
        float* out = OutputAt(rows.begin + r, whole_.begin);
        const float* windows = windows_ + r * pitch_;
        const int64_t count = whole_.size();
#pragma GCC unroll 4
        for (int64_t i = 0; i < count; ++i) out[i] = windows[i * stride];
      }
    }
    for (const Range columns :
         {Range{tile_.columns.begin, whole_.begin}, Range{whole_.end, tile_.columns.end}}) {
      for (int64_t column = columns.begin; column < columns.end; ++column) FoldOneByOne(rows, column, fits);
    }
  }

  // For windows that reach into the padding, lie far apart, or are too wide to wait.
  void FoldOneByOne(Range rows, int64_t column, bool rows_are_folded) {
    const Range taps = across_.TapsInside(column);
    for (int64_t r = 0; r < rows.size(); ++r) {
      double total = Way::kStart;
      for (int64_t tap = taps.begin; tap < taps.end; ++tap) {
        const int64_t position = across_.Start(column) + tap * across_.dilation;
        if (!rows_are_folded) FoldRows(folded_rows_, rows.begin + r, {position, position + 1});
        total = Way::Merge(total,
                           double{folded_rows_[rows_are_folded ? r * pitch_ + position - span_.begin : 0]});
      }
      *OutputAt(rows.begin + r, column) = static_cast<float>(total);
    }
  }

  float CountOf(const Window& window, int64_t output) const {
    const Range bounds = plan_.counts_padding ? Range{-window.pad_before, window.size + window.pad_after}
                                              : Range{0, window.size};
    return static_cast<float>(
        Range{window.Start(output), window.Start(output) + window.taps}.Within(bounds).size());
  }

  void Divide() {
    const int64_t width = tile_.columns.size();
    auto* counts = scratch_.Take<float>(width);
    for (int64_t i = 0; i < width; ++i)
      counts[i] = plan_.divisor != 0 ? 1 : CountOf(across_, tile_.columns.begin + i);
    for (int64_t row = tile_.rows.begin; row < tile_.rows.end; ++row) {
      float* out = OutputAt(row, tile_.columns.begin);
      const Floats height =
          Splat(plan_.divisor != 0 ? static_cast<float>(plan_.divisor) : CountOf(down_, row));
      ForEachVector(width, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
        Store(Load(out + i, lanes) / (Load(counts + i, lanes) * height), out + i, lanes);
      });
    }
  }

  const PoolPlan& plan_;
  const Window& down_;
  const Window& across_;
  const Tile& tile_;
  const T* plane_;
  ThreadScratch scratch_;
  Range span_{};   // the input columns that the tile needs
  Range whole_{};  // the output columns whose windows are folded as vectors
  int64_t pitch_ = 0;
  float* folded_rows_ = nullptr;
  float* windows_ = nullptr;
};

template <class Way>
void Pool(const PoolPlan& plan, const Frame& frame) {
  Visit(FloatTypes{}, plan.x.dtype, [&]<class T>() {
    plan.out.ForEachTile(frame, ACL_FLOAT, plan.vertical.taps * plan.horizontal.taps,
                         [&](const Tile& tile) { Pooler<Way, T>(plan, frame.Get<T>(plan.x), tile).Run(); });
  });
}

void AveragePool(const PoolPlan& plan, const Frame& frame) { Pool<Adding>(plan, frame); }
void MaxPool(const PoolPlan& plan, const Frame& frame) { Pool<KeepingLargest>(plan, frame); }

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
using namespace foothill;

namespace {

void RequirePoolable(const Tensor& x, const Tensor& out) {
  RequireDType({x}, FloatTypes{});
  RequireSameDType({out}, x);
  RequireImages(x, out);
}

void PlanPool(Planner& planner, void (*kernel)(const PoolPlan&, const Frame&), const Tensor& x,
              const Tensor& out, const std::array<Window, 2>& windows, bool counts_padding = false,
              int64_t divisor = 0) {
  const auto& [down, across] = windows;
  RequireShape({out}, WithPlanes(x, down.outputs, across.outputs), "self and its windows");
  if (out.numel() == 0) return;
  const Operand input = planner.AsDense(x);
  const OutputPlanes planes{planner.AsDense(out), out.numel() / down.outputs / across.outputs, down.outputs,
                            across.outputs,
                            std::clamp<int64_t>(kLongestRun / across.stride, 1, kTileElements)};
  planner.Run("pool", kernel, {input, planes, down, across, counts_padding, divisor});
}

}  // namespace

aclnnStatus aclnnAvgPool2dGetWorkspaceSize(const aclTensor* self, const aclIntArray* kernelSize,
                                           const aclIntArray* strides, const aclIntArray* paddings,
                                           bool ceilMode, bool countIncludePad, int64_t divisorOverride,
                                           int8_t cubeMathType, const aclTensor* out, uint64_t* workspaceSize,
                                           aclOpExecutor** executor) {
  return PlanOperator("aclnnAvgPool2d", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor y = planner.Output("out", out);
    RequirePoolable(x, y);
    RequireCubeMathType(cubeMathType);
    const auto windows = WindowsOver(x, {"kernelSize", kernelSize}, {"strides", strides},
                                     {"paddings", paddings}, {"dilation", Dims{1}}, ceilMode);
    PlanPool(planner, FOOTHILL_DISPATCH(AveragePool), x, y, windows, countIncludePad, divisorOverride);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnAvgPool2d)

aclnnStatus aclnnMaxPoolGetWorkspaceSize(const aclTensor* self, const aclIntArray* kernelShape,
                                         const aclIntArray* strides, int64_t autoPad, const aclIntArray* pads,
                                         const aclIntArray* dilations, int64_t ceilMode, const aclTensor* out,
                                         uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnMaxPool", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor y = planner.Output("out", out);
    RequirePoolable(x, y);
    Require(autoPad == 0, "autoPad is ", autoPad, ", but only 0 is implemented");
    RequireBetween("ceilMode", ceilMode, 0, 1);
    NamedArray padding("pads", pads);
    NamedArray dilation("dilations", dilations);
    if (padding.values.empty()) padding.values = {0};
    if (dilation.values.empty()) dilation.values = {1};
    PlanPool(
        planner, FOOTHILL_DISPATCH(MaxPool), x, y,
        WindowsOver(x, {"kernelShape", kernelShape}, {"strides", strides}, padding, dilation, ceilMode == 1));
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnMaxPool)
#endif
