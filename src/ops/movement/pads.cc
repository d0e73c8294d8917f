#include <algorithm>

#include "aclnnop/aclnn_constant_pad_nd.h"
#include "aclnnop/aclnn_reflection_pad1d.h"
#include "ops/movement/elements.h"

using namespace foothill;

namespace {

// The shape that (before, after) pairs give, which start from the last dimension. Negative entries crop.
Dims PaddedShape(const Tensor& x, const char* name, const Dims& pairs) {
  Dims shape = x.shape();
  for (size_t i = 0; i < pairs.size(); i += 2) {
    int64_t& size = shape[shape.size() - 1 - i / 2];
    const bool fits =
        std::max(pairs[i], pairs[i + 1]) <= kMaxExtent && std::min(pairs[i], pairs[i + 1]) >= -size;
    Require(fits && size + std::min<int64_t>(pairs[i], 0) + std::min<int64_t>(pairs[i + 1], 0) >= 0, name,
            " is ", pairs, ", which is out of range when self has shape ", x.shape());
    size += pairs[i] + pairs[i + 1];
  }
  return shape;
}

// Along one axis: what cropping leaves of `from`, and the three parts of `to`.
struct Cut {
  Cut(const Tensor& to, const Tensor& from, int axis, int64_t before, int64_t after) {
    const int64_t lead = std::max<int64_t>(before, 0);
    const int64_t trail = std::max<int64_t>(after, 0);
    const int64_t count = to.size(axis) - lead - trail;
    source = from.Slice(axis, lead - before, count);
    head = to.Slice(axis, 0, lead);
    middle = to.Slice(axis, lead, count);
    tail = to.Slice(axis, lead + count, trail);
  }

  Tensor source, head, middle, tail;
};

}  // namespace

aclnnStatus aclnnConstantPadNdGetWorkspaceSize(const aclTensor* self, const aclIntArray* pad,
                                               const aclScalar* value, const aclTensor* out,
                                               uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnConstantPadNd", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor y = planner.Output("out", out);
    RequireMovable(x, y);
    const Dims pairs = Planner::IntArrayInput("pad", pad);
    const Tensor filling = ElementLike(planner, x, "value", value);
    Require(pairs.size() % 2 == 0 && std::ssize(pairs) <= 2 * x.rank(), "pad is ", pairs,
            ", but must hold at most one pair for each of the ", x.rank(), " dimensions of self");
    RequireShape({y}, PaddedShape(x, "pad", pairs), "self and pad");
    Tensor from = x;
    Tensor to = y;
    for (int pair = static_cast<int>(pairs.size() / 2) - 1; pair >= 0; --pair) {
      const Cut cut(to, from, x.rank() - 1 - pair, pairs[2 * pair], pairs[2 * pair + 1]);
      planner.Copy(cut.head, filling);
      planner.Copy(cut.tail, filling);
      from = cut.source;
      to = cut.middle;
    }
    planner.Copy(to, from);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnConstantPadNd)

aclnnStatus aclnnReflectionPad1dGetWorkspaceSize(const aclTensor* self, const aclIntArray* padding,
                                                 const aclTensor* out, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return PlanOperator("aclnnReflectionPad1d", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor y = planner.Output("out", out);
    RequireMovable(x, y);
    const Dims pair = Planner::IntArrayInput("padding", padding);
    RequireRank({x}, 1, kMaxRank);
    RequireEntries("padding", pair, 2, "left and right");
    const int axis = x.rank() - 1;
    const int64_t size = x.size(axis);
    Require(std::max(pair[0], pair[1]) < size, "padding is ", pair, ", but must be less than ", size,
            ", the last size of self");
    RequireShape({y}, PaddedShape(x, "padding", pair), "self and padding");
    const Cut cut(y, x, axis, pair[0], pair[1]);
    planner.Copy(cut.middle, cut.source);
    planner.Copy(cut.head, x.Slice(axis, pair[0], cut.head.size(axis), -1));
    planner.Copy(cut.tail, x.Slice(axis, size - 2, cut.tail.size(axis), -1));
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnReflectionPad1d)
