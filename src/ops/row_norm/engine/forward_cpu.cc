

#include "ops/row_norm/engine/forward.h"
#include "ops/row_norm/engine/short_rows.h"
#include "plan/strip_window.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/row_norm/engine/forward_cpu.cc"
#include <hwy/foreach_target.h>

#include "ops/row_norm/engine/moments-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

class Chunk {
 public:
  Chunk(const RowNormPlan& plan, const Frame& frame, const RowChunk& chunk)
      : plan_(plan),
        frame_(frame),
        chunk_(chunk),
        count_(chunk.columns.size()),
        per_column_(1 / static_cast<double>(count_)) {}

  template <class T>
  void StoreRunMoments() {
    T* tile = scratch_.Take<T>(count_);
    for (int64_t row = chunk_.rows.begin; row < chunk_.rows.end; ++row) {
      RunMomentsOf(row)[chunk_.run] =
          MomentsOf(Input(row, tile), Lookahead<T>::Straight(At<T>(plan_.x, row)));
    }
  }

  template <class T>
  void Normalize() {
    const auto read = [&](const Strip& strip, float absent) {
      return strip.Read(frame_, chunk_.columns.begin, count_, scratch_.Take<float>(count_), absent);
    };
    const float* weight = read(plan_.weight, 1);
    const float* bias = read(plan_.bias, 0);
    StripWriter means(plan_.mean, frame_, scratch_, 1);
    StripWriter rstds(plan_.rstd, frame_, scratch_, 1);
    T* tile = scratch_.Take<T>(count_);
    if (!plan_.scale) {
      NormalizeRows(chunk_.rows, weight, bias, tile, means, rstds);
    } else {
      const auto start_of = [&](int64_t batch) { return batch * plan_.grid.width() + chunk_.columns.begin; };
      const int64_t last_batch = (chunk_.rows.end - 1) / plan_.rows_per_batch;
      StripReader scales(plan_.scale, frame_, scratch_, count_, start_of(last_batch) + count_);
      StripReader shifts(plan_.shift, frame_, scratch_, count_, start_of(last_batch) + count_);
      auto* gain = scratch_.Take<float>(count_);
      auto* offset = scratch_.Take<float>(count_);
      for (int64_t batch = chunk_.rows.begin / plan_.rows_per_batch; batch <= last_batch; ++batch) {
        const float* scale = scales.At(start_of(batch));
        const float* shift = shifts.At(start_of(batch));
        ForEachVector(count_, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
          const Floats factor = Splat(1) + Load(scale + i, lanes);
          Store(Load(weight + i, lanes) * factor, gain + i, lanes);
          Store(MulAdd(Load(bias + i, lanes), factor, Load(shift + i, lanes)), offset + i, lanes);
        });
        const Range rows{std::max(chunk_.rows.begin, batch * plan_.rows_per_batch),
                         std::min(chunk_.rows.end, (batch + 1) * plan_.rows_per_batch)};
        NormalizeRows(rows, gain, offset, tile, means, rstds);
      }
    }
    means.Flush();
    rstds.Flush();
  }

 private:
  Moments* RunMomentsOf(int64_t row) const {
    return frame_.Get(plan_.run_moments) + row * plan_.grid.runs.count;
  }

  template <class T>
  T* At(const Rows& rows, int64_t row) const {
    return rows.At<T>(frame_, row, chunk_.columns.begin);
  }

  // The values to normalise. A sum goes to `tile` as well, because its own stores may bypass the cache.
  template <class T>
  const T* Input(int64_t row, T* tile) const {
    const T* x = At<T>(plan_.x, row);
    if (!plan_.addend) return x;
    const T* addend = At<T>(plan_.addend, row);
    T* sum = At<T>(plan_.sum, row);
    const StoreMode mode =
        UnlessInPlace(UnlessInPlace(StoreModeFor(plan_.grid.numel() * sizeof(T)), sum, x), sum, addend);
    ForEachOutputVector(count_, sum, mode, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
      PrefetchAhead(addend + i, lanes);
      const auto value = ForStoringAs<T>(Load(x + i, lanes) + Load(addend + i, lanes));
      Store(value, sum + i, lanes);
      Store(value, tile + i, Cached(lanes));
    });
    return tile;
  }

  template <class T>
  HWY_INLINE Moments MomentsOf(const T* x, const Lookahead<T> later) const {
    return MomentsOfRun(x, count_, per_column_, plan_.centering, plan_.epsilon, later);
  }

  template <class T>
  HWY_NOINLINE void NormalizeRows(Range rows, const float* gain, const float* offset, T* tile,
                                  StripWriter& means, StripWriter& rstds) {
    if (HasShortRows(plan_.grid.width(), plan_.rows_per_batch))
      return foothill::NormalizeShortRows(plan_, frame_, rows, gain, offset);
    const bool split = plan_.grid.splits_rows();
    const StoreMode mode = StoreModeFor(plan_.grid.numel() * sizeof(T));
    const Rows& source = split && plan_.sum ? plan_.sum : plan_.x;
    const int64_t ahead = RowsToPrefetchAhead<T>(count_) * source.stride;
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      const T* stored = At<T>(source, row);
      const T* x = split ? stored : Input(row, tile);
      const Moments moments =
          split ? *RunMomentsOf(row) : MomentsOf(x, Lookahead<T>::AtHalfPace(stored, ahead));
      const Normalization rule = Normalization::Of(moments, plan_.epsilon);
      if (chunk_.run == 0) {
        *means.At(row) = rule.mean;
        *rstds.At(row) = rule.rstd;
      }
      T* out = At<T>(plan_.out, row);
      const auto later =
          split ? Lookahead<T>::Straight(stored) : Lookahead<T>::AtHalfPace(stored, ahead + count_ / 2);
      const auto store = [&](auto z, int64_t i, auto lanes) FOOTHILL_INLINE {
        later.Fetch(i, lanes);
        Store(MulAdd(z, Load(gain + i, lanes), Load(offset + i, lanes)), out + i, lanes);
      };
      const Floats spread = Splat(rule.rstd);
      // Near zero, subtracting the mean after scaling loses nothing and saves an instruction.
      if (const float scaled_mean = rule.mean * rule.rstd; std::abs(scaled_mean) <= 4) {
        ForEachOutputVector(count_, out, UnlessInPlace(mode, out, stored),
                            [&](int64_t i, auto lanes) FOOTHILL_INLINE {
                              store(MulAdd(Load(x + i, lanes), spread, Splat(-scaled_mean)), i, lanes);
                            });
      } else {
        ForEachVector(count_, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
          store(MulAdd(Load(x + i, lanes) - Splat(rule.mean), spread, Splat(rule.correction)), i, lanes);
        });
      }
    }
  }

  const RowNormPlan& plan_;
  const Frame& frame_;
  RowChunk chunk_;
  int64_t count_;
  double per_column_;
  ThreadScratch scratch_;
};

}  // namespace

void RowNorm(const RowNormPlan& plan, const Frame& frame) {
  const aclDataType dtype = plan.x.operand.dtype;
  if (plan.grid.splits_rows()) {
    plan.grid.ForEachChunk([&](const RowChunk& chunk) {
      Visit(FloatTypes{}, dtype, [&]<class T>() { Chunk(plan, frame, chunk).StoreRunMoments<T>(); });
    });
    for (int64_t row = 0; row < plan.grid.row_count(); ++row) {
      Moments* parts = frame.Get(plan.run_moments) + row * plan.grid.runs.count;
      parts[0] = MergeRuns(plan.grid.runs, parts);
    }
  }
  plan.grid.ForEachChunk([&](const RowChunk& chunk) {
    Visit(FloatTypes{}, dtype, [&]<class T>() { Chunk(plan, frame, chunk).Normalize<T>(); });
  });
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void foothill::RowNormOnCpu(const RowNormPlan& plan, const Frame& frame) {
  FOOTHILL_DISPATCH(RowNorm)(plan, frame);
}
#endif
