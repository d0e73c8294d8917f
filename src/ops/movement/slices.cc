// Operators that cut tensors and join them: views, and copies between those.
#include <algorithm>
#include <bitset>

#include "aclnnop/aclnn_cat.h"
#include "aclnnop/aclnn_slice.h"
#include "aclnnop/aclnn_slice_v2.h"
#include "aclnnop/aclnn_split_tensor.h"
#include "core/integer_math.h"
#include "plan/planner.h"

using namespace foothill;

namespace {

// Python's x[start:end:step] along an axis.
Tensor Sliced(const Tensor& x, int axis, int64_t start, int64_t end, int64_t step) {
  const int64_t size = x.size(axis);
  const int64_t lowest = step > 0 ? 0 : -1;
  const auto bound = [&](int64_t index) {
    return std::clamp(index < 0 ? index + size : index, lowest, size + lowest);
  };
  step = std::clamp(step, -kMaxExtent, kMaxExtent);
  const int64_t span = step > 0 ? bound(end) - bound(start) : bound(start) - bound(end);
  return x.Slice(axis, bound(start), DivideRoundingUp(std::max<int64_t>(span, 0), std::abs(step)), step);
}

// PyTorch lets a tensor of shape [0] join any others.
bool IsPlaceholder(const Tensor& tensor) { return tensor.shape() == Dims{0}; }

}  // namespace

aclnnStatus aclnnSliceGetWorkspaceSize(const aclTensor* self, int64_t dim, int64_t start, int64_t end,
                                       int64_t step, const aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor) {
  return PlanOperator("aclnnSlice", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor y = planner.Output("out", out);
    RequireMovable(x, y);
    RequireRank({x}, 1, kMaxRank);
    Require(step != 0, "step is 0, but must not be");
    const Tensor part = Sliced(x, DimensionOf(x, dim), start, end, step);
    RequireShape({y}, part.shape(), "that slice of self");
    planner.Copy(y, part);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnSlice)

aclnnStatus aclnnSliceV2GetWorkspaceSize(const aclTensor* self, const aclIntArray* starts,
                                         const aclIntArray* ends, const aclIntArray* axes,
                                         const aclIntArray* steps, const aclTensor* out,
                                         uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnSliceV2", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor y = planner.Output("out", out);
    RequireMovable(x, y);
    RequireRank({x}, 1, kMaxRank);
    const Dims firsts = Planner::IntArrayInput("starts", starts);
    const Dims limits = Planner::IntArrayInput("ends", ends);
    const Dims dims = Planner::IntArrayInput("axes", axes);
    const Dims strides = Planner::IntArrayInput("steps", steps);
    RequireEntries("ends", limits, std::ssize(firsts), "like starts");
    RequireEntries("axes", dims, std::ssize(firsts), "like starts");
    RequireEntries("steps", strides, std::ssize(firsts), "like starts");
    Tensor part = x;
    std::bitset<kMaxRank> seen;
    for (size_t i = 0; i < dims.size(); ++i) {
      const int axis = DimensionOf(x, dims[i], "an entry of axes");
      Require(!seen[axis], "axes is ", dims, ", which names dimension ", axis, " twice");
      Require(strides[i] != 0, "steps is ", strides, ", but no entry may be 0");
      seen.set(axis);
      part = Sliced(part, axis, firsts[i], limits[i], strides[i]);
    }
    RequireShape({y}, part.shape(), "that slice of self");
    planner.Copy(y, part);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnSliceV2)

aclnnStatus aclnnSplitTensorGetWorkspaceSize(const aclTensor* self, uint64_t splitSections, int64_t dim,
                                             const aclTensorList* out, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return PlanOperator("aclnnSplitTensor", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const std::vector<Tensor> pieces = planner.OutputList("out", out);
    RequireRank({x}, 1, kMaxRank);
    const int axis = DimensionOf(x, dim);
    const int64_t size = x.size(axis);
    Require(splitSections > 0 || size == 0, "splitSections is 0, but self has shape ", x.shape());
    const auto length = static_cast<int64_t>(std::min<uint64_t>(splitSections, size));
    const int64_t count = size == 0 ? 1 : DivideRoundingUp(size, length);
    Require(std::ssize(pieces) == count, "out has ", pieces.size(),
            " tensors, but splitSections cuts self into ", count);
    for (int64_t i = 0; i < count; ++i) {
      const Tensor part = x.Slice(axis, i * length, std::min(length, size - i * length));
      RequireMovable(x, pieces[i]);
      RequireShape({pieces[i]}, part.shape(), "its piece of self");
      planner.Copy(pieces[i], part);
    }
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnSplitTensor)

aclnnStatus aclnnCatGetWorkspaceSize(const aclTensorList* tensors, int64_t dim, const aclTensor* out,
                                     uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnCat", workspaceSize, executor, [&](Planner& planner) {
    const std::vector<Tensor> members = planner.InputList("tensors", tensors);
    const Tensor y = planner.Output("out", out);
    Require(!members.empty(), "tensors is empty, but needs a member");
    RequireRank({y}, 1, kMaxRank);
    const int axis = DimensionOf(y, dim);
    int64_t filled = 0;
    for (const Tensor& member : members) {
      RequireMovable(y, member);
      if (IsPlaceholder(member)) continue;
      Require(member.rank() == y.rank() && member.ShapeWith(axis, y.size(axis)) == y.shape(), member.name(),
              " has shape ", member.shape(), ", but may differ from the ", y.shape(),
              " of out only along dim ", dim);
      Require(member.size(axis) <= y.size(axis) - filled, "out has shape ", y.shape(),
              ", which leaves no room along dim ", dim, " for ", member.name(), ", of shape ",
              member.shape());
      planner.Copy(y.Slice(axis, filled, member.size(axis)), member);
      filled += member.size(axis);
    }
    const auto require_full = [&] {
      Require(filled == y.size(axis), "out has shape ", y.shape(), ", but the sizes of tensors along dim ",
              dim, " add up to ", filled);
    };
    // ggml's timestep embedding of an odd width leaves a last column, and expects zeros there.
    if (axis != y.rank() - 1 || filled != y.size(axis) - 1) return require_full();
    InStrictMode(require_full);
    const std::array<double, 2> zero = {};
    planner.Copy(y.Slice(axis, filled, 1), planner.Constant("zero", y.dtype(), {}, zero.data()));
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnCat)
