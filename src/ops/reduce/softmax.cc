// Each line is read from memory once, and waits in the cache as exponentials until their sum is known. Only a
// line that no cache holds is cut into runs, which are read a second time.
#include "ops/reduce/softmax.h"

#include "aclnnop/aclnn_softmax.h"
#include "core/parallel.h"
#include "core/thread_scratch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/reduce/softmax.cc"
#include <hwy/foreach_target.h>

#include "ops/reduce/exponentials-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

class Piece {
 public:
  Piece(const SoftmaxPlan& plan, const Frame& frame, const Bundle& bundle, int64_t run)
      : x_(plan.axes.Locate(bundle, 0, frame, plan.x, plan.runs[run].begin)),
        out_(plan.axes.Locate(bundle, 1, frame, plan.out, plan.runs[run].begin)),
        lines_(bundle.lines),
        length_(plan.runs[run].size()),
        mode_(UnlessInPlace(StoreModeFor(plan.axes.numel() * ElementSize(out_.dtype)), out_.data, x_.data)),
        kept_(plan.runs.count > 1
                  ? frame.Get(plan.run_sums) + run * plan.axes.line_count() + bundle.first_line
                  : nullptr),
        is_across_(plan.axes.is_across()) {}

  void Run(SoftmaxPass pass) {
    if (is_across_) return RunAcross(pass);
    auto* powers = scratch_.Take<float>(RoundUp(length_, kLanes));
    for (int64_t line = 0; line < lines_; ++line) {
      Matrix x = x_.From(line, 0);
      if (x.column_stride != 1)
        Convert({powers, ACL_FLOAT}, std::exchange(x, {powers, ACL_FLOAT}), 1, length_);
      ShiftedSum sum{};
      Visit(FloatTypes{}, x.dtype,
            [&]<class T>() { sum = Exponentiate(static_cast<const T*>(x.data), x.row_stride, powers); });
      const float factor = Conclude(pass, line, sum);
      if (pass == SoftmaxPass::kMeasure) continue;
      const Matrix out = out_.From(line, 0);
      if (out.column_stride == 1) {
        Visit(FloatTypes{}, out.dtype,
              [&]<class T>() { Scale(powers, factor, static_cast<T*>(out.data), mode_); });
      } else {
        Scale(powers, factor, powers, StoreMode::kCached);
        Convert(out, {powers, ACL_FLOAT}, 1, length_);
      }
    }
  }

 private:
  // The factor for a line's exponentials.
  HWY_INLINE float Conclude(SoftmaxPass pass, int64_t line, ShiftedSum sum) const {
    if (pass == SoftmaxPass::kMeasure) kept_[line] = sum;
    return static_cast<float>(1 / (pass == SoftmaxPass::kWrite ? kept_[line].sum : sum.sum));
  }

  template <class T>
  ShiftedSum Exponentiate(const T* x, int64_t next_line, float* powers) const {
    const float shift = ShiftFor(x, length_);
    return {shift, FoldLong<Adding>(length_, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
              Prefetch(x, next_line + i, lanes);
              const Floats power = math::ExpOfNonPositive(Load(x + i, lanes) - Splat(shift));
              Store(power, powers + i);
              return power;
            })};
  }

  template <class T>
  void Scale(const float* powers, float factor, T* out, StoreMode mode) const {
    ForEachOutputVector(length_, out, mode, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
      Store(Load(powers + i, lanes) * Splat(factor), out + i, lanes);
    });
  }

  // Each lane has a line of its own.
  void RunAcross(SoftmaxPass pass) {
    // An odd number of cache lines, so that a column spreads over the cache's sets.
    const int64_t pitch = RoundUp(lines_, 32) + 16;
    auto* powers = scratch_.Take<float>(length_ * pitch);
    const Matrix tile{powers, ACL_FLOAT, 1, pitch};
    Convert(tile, x_.Transposed(), length_, lines_);
    for (int64_t first = 0; first < lines_; first += kLanes) {
      const FirstLanes lanes{std::min(kLanes, lines_ - first)};
      float* const column = powers + first;
      const int64_t end = length_ * pitch;
      Floats shift = Splat(FindingShift::kStart);
      for (int64_t i = 0; i < end; i += pitch) shift = Max(shift, Load(column + i));
      WideSums sums;
      for (int64_t i = 0; i < end; i += pitch) {
        const Floats power = math::ExpOfNonPositive(Padded(Load(column + i) - shift, lanes));
        Store(power, column + i);
        sums.Add(power);
      }
      Floats factor = Splat(1) / sums.DividedBy(1);
      if (pass != SoftmaxPass::kWhole) {
        int64_t line = first;
        factor = PerLane(
            [&](float of_lane, float sum) {
              return line < lines_ ? Conclude(pass, line++, {of_lane, sum}) : 0;
            },
            shift, sums.DividedBy(1));
      }
      for (int64_t i = 0; i < end; i += pitch) Store(Load(column + i) * factor, column + i);
    }
    if (pass != SoftmaxPass::kMeasure) Convert(out_.Transposed(), tile, length_, lines_, mode_);
  }

  Matrix x_;
  Matrix out_;
  int64_t lines_;
  int64_t length_;
  StoreMode mode_;
  ShiftedSum* kept_;
  bool is_across_;
  ThreadScratch scratch_;
};

void RunPass(const SoftmaxPlan& plan, const Frame& frame, SoftmaxPass pass) {
  plan.axes.ForEachBundle(
      plan.runs.count, [&](const Bundle& bundle, int64_t run) { Piece(plan, frame, bundle, run).Run(pass); });
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
using namespace foothill;

namespace {

// Gives each run the sum of its whole line, under the run's own shift.
void MergeRuns(ShiftedSum* sums, int64_t stride, int64_t runs) {
  float shift = sums[0].shift;
  for (int64_t run = 1; run < runs; ++run) shift = std::max(shift, sums[run * stride].shift);
  const auto weight = [&](int64_t run) { return expf64(double{sums[run * stride].shift} - shift); };
  double total = 0;
  for (int64_t run = 0; run < runs; ++run) total += sums[run * stride].sum * weight(run);
  for (int64_t run = 0; run < runs; ++run) sums[run * stride].sum = total / weight(run);
}

void Softmax(const SoftmaxPlan& plan, const Frame& frame) {
  const auto run_pass = FOOTHILL_DISPATCH(RunPass);
  if (plan.runs.count == 1) return run_pass(plan, frame, SoftmaxPass::kWhole);
  run_pass(plan, frame, SoftmaxPass::kMeasure);
  for (int64_t line = 0; line < plan.axes.line_count(); ++line)
    MergeRuns(frame.Get(plan.run_sums) + line, plan.axes.line_count(), plan.runs.count);
  run_pass(plan, frame, SoftmaxPass::kWrite);
}

}  // namespace

aclnnStatus aclnnSoftmaxGetWorkspaceSize(const aclTensor* self, int64_t dim, const aclTensor* out,
                                         uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnSoftmax", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor y = planner.Output("out", out);

    RequireDType({x, y}, FloatTypes{});
    RequireSameShape({y}, x);
    const int axis = DimensionOf(x, dim);
    if (x.numel() == 0) return;
    planner.AllowInPlace(y, {x});

    constexpr int64_t kCachedFloats = 256 * 1024;
    Axes axes({x.layout(), y.layout()}, Only(axis));
    const Partition runs =
        Partition::AtMost(axes.length(), axes.is_across() ? kCachedFloats / 64 : kCachedFloats, 64);
    const int64_t across =
        runs.size < 32 ? kTileElements / runs.size : std::max<int64_t>(kChunkElements / runs.size, 64);
    axes.LimitBundlesTo(axes.is_across() ? across : ChunkElementsFor(x.numel()) / runs.size);
    const auto run_sums = planner.Book<ShiftedSum>(runs.count > 1 ? runs.count * axes.line_count() : 0);
    planner.Run("softmax", Softmax,
                {planner.AsView(x).operand, planner.AsView(y).operand, axes, runs, run_sums});
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnSoftmax)
#endif
