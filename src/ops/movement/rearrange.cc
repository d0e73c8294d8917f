// Operators that reorder or repeat elements: views, and copies between those.
#include <algorithm>

#include "aclnnop/aclnn_permute.h"
#include "aclnnop/aclnn_repeat.h"
#include "aclnnop/aclnn_repeat_interleave.h"
#include "aclnnop/aclnn_roll.h"
#include "core/integer_math.h"
#include "plan/planner.h"

using namespace foothill;

namespace {

// Rolls along `axis` and those after it. Each shift is less than its dimension's size.
void PlanRoll(Planner& planner, const Tensor& to, const Tensor& from, const Dims& shifts, int axis) {
  if (axis == from.rank()) return planner.Copy(to, from);
  const int64_t shift = shifts[axis];
  const int64_t rest = from.size(axis) - shift;
  PlanRoll(planner, to.Slice(axis, shift, rest), from.Slice(axis, 0, rest), shifts, axis + 1);
  if (shift > 0) PlanRoll(planner, to.Slice(axis, 0, shift), from.Slice(axis, rest, shift), shifts, axis + 1);
}

int64_t Wrapped(int64_t shift, int64_t size) { return (shift % size + size) % size; }

void PlanFlatRoll(Planner& planner, const Tensor& to, const Tensor& from, int64_t shift) {
  const Dims flat = {from.numel()};
  const std::optional<Tensor> source = from.Reshaped(flat);
  const std::optional<Tensor> target = to.Reshaped(flat);
  if (source && target) return PlanRoll(planner, *target, *source, {Wrapped(shift, flat[0])}, 0);
  const Tensor dense = planner.Temporary("dense", from.dtype(), from.shape());
  if (source) {
    PlanFlatRoll(planner, dense, from, shift);
    planner.Copy(to, dense);
  } else {
    planner.Copy(dense, from);
    PlanFlatRoll(planner, to, dense, shift);
  }
}

}  // namespace

aclnnStatus aclnnPermuteGetWorkspaceSize(const aclTensor* self, const aclIntArray* dims, const aclTensor* out,
                                         uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnPermute", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor y = planner.Output("out", out);
    RequireMovable(x, y);
    const Dims listed = Planner::IntArrayInput("dims", dims);
    RequireEntries("dims", listed, x.rank(), "one for each dimension of self");
    Order order;
    for (const int64_t dim : listed) {
      const int axis = DimensionOf(x, dim, "an entry of dims");
      Require(std::count(order.begin(), order.end(), axis) == 0, "dims is ", listed,
              ", which names dimension ", axis, " twice");
      order.push_back(axis);
    }
    RequireShape({y}, x.Permuted(order).shape(), "self and dims");
    planner.Copy(y, x.Permuted(order));
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnPermute)

aclnnStatus aclnnRepeatGetWorkspaceSize(const aclTensor* self, const aclIntArray* repeats,
                                        const aclTensor* out, uint64_t* workspaceSize,
                                        aclOpExecutor** executor) {
  return PlanOperator("aclnnRepeat", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor y = planner.Output("out", out);
    RequireMovable(x, y);
    const Dims counts = Planner::IntArrayInput("repeats", repeats);
    Require(std::ssize(counts) >= x.rank() && counts.size() <= kMaxRank, "repeats is ", counts,
            ", but must have from ", x.rank(), ", the rank of self, to ", kMaxRank, " entries");
    Tensor from = x;
    while (from.rank() < std::ssize(counts)) from = from.Repeated(0, 1);
    Dims shape = from.shape();
    for (int dim = 0; dim < from.rank(); ++dim) {
      RequireBetween("an entry of repeats", counts[dim], 0);
      shape[dim] = SaturatingProduct(shape[dim], counts[dim]);
    }
    RequireShape({y}, shape, "self and repeats");
    if (y.numel() == 0) return;
    Tensor to = y;
    for (int dim = y.rank() - 1; dim >= 0; --dim) {
      to = to.Split(dim, counts[dim], from.size(dim));
      from = from.Repeated(dim, counts[dim]);
    }
    planner.Copy(to, from);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnRepeat)

aclnnStatus aclnnRepeatInterleaveIntWithDimGetWorkspaceSize(const aclTensor* self, int64_t repeats,
                                                            int64_t dim, int64_t /*outputSize*/,
                                                            const aclTensor* out, uint64_t* workspaceSize,
                                                            aclOpExecutor** executor) {
  return PlanOperator("aclnnRepeatInterleaveIntWithDim", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor y = planner.Output("out", out);
    RequireMovable(x, y);
    const int axis = DimensionOf(x, dim);
    RequireBetween("repeats", repeats, 0);
    const Tensor from = x.AtLeast1d();
    RequireShape({y}, from.ShapeWith(axis, SaturatingProduct(from.size(axis), repeats)), "self and repeats");
    if (y.numel() > 0)
      planner.Copy(y.Split(axis, from.size(axis), repeats), from.Repeated(axis + 1, repeats));
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnRepeatInterleaveIntWithDim)

aclnnStatus aclnnRollGetWorkspaceSize(const aclTensor* x, const aclIntArray* shifts, const aclIntArray* dims,
                                      const aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return PlanOperator("aclnnRoll", workspaceSize, executor, [&](Planner& planner) {
    const Tensor from = planner.Input("x", x);
    const Tensor to = planner.Output("out", out);
    const Dims amounts = Planner::IntArrayInput("shifts", shifts);
    const Dims listed = Planner::IntArrayInput("dims", dims);
    RequireMovable(from, to);
    RequireSameShape({to}, from);
    RequireEntries("shifts", amounts, std::max<int64_t>(std::ssize(listed), 1),
                   "one for each of dims, or one to roll the flattened x");
    Dims totals(kMaxRank, 0);
    for (size_t i = 0; i < listed.size(); ++i) {
      const int axis = DimensionOf(from, listed[i], "an entry of dims");
      const int64_t size = std::max<int64_t>(from.AtLeast1d().size(axis), 1);
      totals[axis] = (totals[axis] + Wrapped(amounts[i], size)) % size;
    }
    if (from.numel() == 0) return;
    listed.empty() ? PlanFlatRoll(planner, to, from, amounts[0]) : PlanRoll(planner, to, from, totals, 0);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnRoll)
