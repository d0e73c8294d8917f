#include "aclnnop/aclnn_softmax_cross_entropy_with_logits.h"
#include "core/parallel.h"
#include "plan/planner.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/reduce/cross_entropy.cc"
#include <hwy/foreach_target.h>

#include "ops/reduce/exponentials-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// Returns the loss.
template <class T>
double CrossEntropyOfRow(const T* x, const T* labels, T* gradient, int64_t count, int64_t to_next_x,
                         int64_t to_next_labels, StoreMode mode) {
  const Floats shift = Splat(ShiftFor(x, count));
  const double sum = FoldLong<Adding>(count, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    Prefetch(x, to_next_x + i, lanes);
    return math::ExpOfNonPositive(Load(x + i, lanes) - shift);
  });
  const Floats log_of_sum = Splat(static_cast<float>(logf64(sum)));
  const double loss = FoldLong<Adding>(count, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    return Load(labels + i, lanes) * (log_of_sum + (shift - Load(x + i, lanes)));
  });
  const Floats factor = Splat(static_cast<float>(1 / sum));
  const auto gradient_at = [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    return math::ExpOfNonPositive(Load(x + i, lanes) - shift) * factor - Load(labels + i, lanes);
  };
  StoreEach(count, gradient, mode, gradient_at,
            [&](int64_t i) FOOTHILL_INLINE { Prefetch(labels, to_next_labels + i, Twice<AllLanes>()); });
  return loss;
}

void CrossEntropy(const Frame& frame, const Rows& x, const Rows& labels, const Strip& losses,
                  const Rows& gradients, int64_t rows, int64_t width) {
  const StoreMode mode = StoreModeFor(rows * width * ElementSize(x.operand.dtype));
  ParallelRanges(
      rows, DivideRoundingUp(ChunkElementsFor(rows * width), width), [&](int64_t begin, int64_t end) {
        Visit(FloatTypes{}, x.operand.dtype, [&]<class T>() {
          for (int64_t row = begin; row < end; ++row) {
            const double loss =
                CrossEntropyOfRow(x.At<T>(frame, row), labels.At<T>(frame, row), gradients.At<T>(frame, row),
                                  width, x.stride, labels.stride, mode);
            losses.Write(frame, row, 1, &loss);
          }
        });
      });
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
using namespace foothill;

namespace {

struct Plan {
  Rows features;
  Rows labels;
  Strip loss;
  Rows backprop;
  int64_t rows;
  int64_t width;
};

void Run(const Plan& plan, const Frame& frame) {
  FOOTHILL_DISPATCH(CrossEntropy)
  (frame, plan.features, plan.labels, plan.loss, plan.backprop, plan.rows, plan.width);
}

}  // namespace

aclnnStatus aclnnSoftmaxCrossEntropyWithLogitsGetWorkspaceSize(const aclTensor* features,
                                                               const aclTensor* labels, const aclTensor* loss,
                                                               const aclTensor* backprop,
                                                               uint64_t* workspaceSize,
                                                               aclOpExecutor** executor) {
  return PlanOperator("aclnnSoftmaxCrossEntropyWithLogits", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("features", features);
    const Tensor wanted = planner.Input("labels", labels);
    const Tensor losses = planner.Output("loss", loss);
    const Tensor gradient = planner.Output("backprop", backprop);
    RequireDType({x, losses}, FloatTypes{});
    RequireRank({x}, 2, 2);
    RequireSameDType({wanted}, x);
    RequireBroadcastsTo(wanted, x);
    RequireAlike({gradient}, x);
    RequireOnePer({losses}, x, x.size(0), "rows");
    if (x.numel() == 0) return planner.Fill({losses}, 0);
    planner.AllowInPlace(gradient, {x, wanted});
    planner.Run("cross_entropy", Run,
                {planner.AsRows(x), planner.AsRows(wanted.Broadcast(x.shape())), planner.AsStrip(losses),
                 planner.AsRows(gradient), x.size(0), x.size(1)});
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnSoftmaxCrossEntropyWithLogits)
#endif
