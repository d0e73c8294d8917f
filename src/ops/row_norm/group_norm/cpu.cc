#include "core/parallel.h"
#include "core/thread_scratch.h"
#include "ops/row_norm/group_norm/plan.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/row_norm/group_norm/cpu.cc"
#include <hwy/foreach_target.h>

#include "ops/row_norm/engine/moments-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

template <class T>
class Groups {
 public:
  Groups(const GroupNormPlan& plan, const Frame& frame)
      : plan_(plan), frame_(frame), width_(plan.runs.total) {}

  void Normalize() const {
    const int64_t runs = plan_.runs.count;
    if (runs <= GroupNormPlan::kMostCachedRuns) {
      ParallelRanges(plan_.rows, DivideRoundingUp(ChunkElementsFor(plan_.rows * width_), width_),
                     [&](int64_t begin, int64_t end) {
                       std::array<Moments, GroupNormPlan::kMostCachedRuns> parts;
                       for (int64_t row = begin; row < end; ++row) {
                         for (int64_t run = 0; run < runs; ++run) parts[run] = MomentsOf(row, run);
                         const Normalization rule =
                             Normalization::Of(MergeRuns(plan_.runs, parts.data()), plan_.epsilon);
                         for (int64_t run = 0; run < runs; ++run) Write(row, run, rule);
                       }
                     });
      return;
    }
    Moments* parts = frame_.Get(plan_.run_moments);
    ParallelFor(plan_.rows * runs, [&](int64_t i) { parts[i] = MomentsOf(i / runs, i % runs); });
    for (int64_t row = 0; row < plan_.rows; ++row)
      parts[row * runs] = MergeRuns(plan_.runs, parts + row * runs);
    ParallelFor(plan_.rows * runs, [&](int64_t i) {
      Write(i / runs, i % runs, Normalization::Of(parts[i / runs * runs], plan_.epsilon));
    });
  }

 private:
  Moments MomentsOf(int64_t row, int64_t run) const {
    const T* x = frame_.Get<T>(plan_.x) + row * width_ + plan_.runs[run].begin;
    const int64_t count = plan_.runs[run].size();
    return MomentsOfRun(x, count, 1 / static_cast<double>(count), Centering::kSubtractMean, plan_.epsilon,
                        Lookahead<T>::Straight(x));
  }

  void WriteStatistic(const View& view, int64_t row, float value) const {
    if (frame_.WasDropped(view.operand)) return;
    const int64_t offset =
        row / plan_.groups * view.layout.strides[0] + row % plan_.groups * view.layout.strides[1];
    Convert(frame_.MatrixAt(view.operand, offset), {&value, ACL_FLOAT}, 1, 1);
  }

  void Write(int64_t row, int64_t run, Normalization rule) const {
    if (run == 0) {
      WriteStatistic(plan_.mean, row, rule.mean);
      WriteStatistic(plan_.rstd, row, rule.rstd);
    }
    const Range part = plan_.runs[run];
    const int64_t plane = plan_.plane;
    const Range planes{part.begin / plane, DivideRoundingUp(part.end, plane)};
    const int64_t first_channel = row % plan_.groups * (width_ / plane) + planes.begin;
    ThreadScratch scratch;
    const float* gamma =
        plan_.gamma.Read(frame_, first_channel, planes.size(), scratch.Take<float>(planes.size()), 1);
    const float* beta =
        plan_.beta.Read(frame_, first_channel, planes.size(), scratch.Take<float>(planes.size()));
    if (plane == 1) {
      return Apply(row, part, rule, [&](auto z, int64_t i, auto lanes) FOOTHILL_INLINE {
        return MulAdd(z, Load(gamma + i, lanes), Load(beta + i, lanes));
      });
    }
    for (int64_t c = 0; c < planes.size(); ++c) {
      const Range elements{std::max(part.begin, (planes.begin + c) * plane),
                           std::min(part.end, (planes.begin + c + 1) * plane)};
      const Floats gain = Splat(gamma[c]);
      const Floats offset = Splat(beta[c]);
      Apply(row, elements, rule,
            [&](auto z, int64_t /*i*/, auto /*lanes*/) FOOTHILL_INLINE { return MulAdd(z, gain, offset); });
    }
  }

  template <class Affine>
  HWY_INLINE void Apply(int64_t row, Range elements, Normalization rule, const Affine& affine) const {
    const T* x = frame_.Get<T>(plan_.x) + row * width_ + elements.begin;
    T* out = frame_.Get<T>(plan_.out) + row * width_ + elements.begin;
    const StoreMode mode = UnlessInPlace(StoreModeFor(plan_.rows * width_ * sizeof(T)), out, x);
    const auto at = [&](int64_t i, auto lanes) FOOTHILL_INLINE {
      return affine(MulAdd(Load(x + i, lanes) - Splat(rule.mean), Splat(rule.rstd), Splat(rule.correction)),
                    i, lanes);
    };
    const int64_t ahead =
        plan_.runs.count <= GroupNormPlan::kMostCachedRuns ? width_ : kPrefetchBytes / sizeof(T);
    StoreEach(elements.size(), out, mode, at,
              [&](int64_t i) FOOTHILL_INLINE { Prefetch(x, ahead + i, Twice<AllLanes>()); });
  }

  const GroupNormPlan& plan_;
  const Frame& frame_;
  int64_t width_;
};

void GroupNorm(const GroupNormPlan& plan, const Frame& frame) {
  Visit(FloatTypes{}, plan.x.dtype, [&]<class T>() { Groups<T>(plan, frame).Normalize(); });
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void foothill::GroupNormOnCpu(const GroupNormPlan& plan, const Frame& frame) {
  FOOTHILL_DISPATCH(GroupNorm)(plan, frame);
}
#endif
