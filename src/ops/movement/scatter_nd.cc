#include "aclnnop/aclnn_scatter_nd_update.h"
#include "ops/movement/indexed_copy.h"

using namespace foothill;

namespace {

struct Plan {
  Indices coordinates;
  Dims sizes;
  Operand flat;
};

void Flatten(const Plan& plan, const Frame& frame) {
  const void* given = frame.Get(plan.coordinates.operand);
  auto* flat = frame.Get<int64_t>(plan.flat);
  for (int64_t i = 0; i < plan.coordinates.count; ++flat) {
    *flat = 0;
    for (const int64_t size : plan.sizes) {
      const int64_t index = plan.coordinates.At(given, i);
      Require(index >= 0 && index < size, "element ", i, " of indices is ", index,
              ", which is out of range for a dimension of varRef of size ", size);
      *flat = *flat * size + index;
      ++i;
    }
  }
}

}  // namespace

aclnnStatus aclnnScatterNdUpdateGetWorkspaceSize(const aclTensor* varRef, const aclTensor* indices,
                                                 const aclTensor* updates, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return PlanOperator("aclnnScatterNdUpdate", workspaceSize, executor, [&](Planner& planner) {
    const Tensor table = planner.Output("varRef", varRef);
    const Tensor coordinates = planner.Input("indices", indices);
    const Tensor source = planner.Input("updates", updates);
    RequireMovable(table, source);
    RequireRank({table, coordinates}, 1, kMaxRank);
    const int64_t depth = coordinates.size(-1);
    Require(depth >= 1 && depth <= table.rank(), "indices has shape ", coordinates.shape(),
            ", but its last size must be from 1 to varRef's rank, ", table.rank());
    const Dims addressed(table.shape().begin(), table.shape().begin() + depth);
    const auto before_slice = [&](Dims shape) {
      shape.insert(shape.end(), table.shape().begin() + depth, table.shape().end());
      return shape;
    };
    RequireShape({source}, before_slice({coordinates.shape().begin(), coordinates.shape().end() - 1}),
                 "indices and varRef");
    const Tensor flat = planner.Temporary("indices", ACL_INT64, {coordinates.numel() / depth});
    planner.Run("flatten indices", Flatten,
                {Indices::Of(planner, coordinates, table, 0), addressed, planner.AsDense(flat)});
    if (source.numel() == 0) return;

    const Dims slices = before_slice({Product(addressed)});
    const Tensor target = planner.InShape(table, slices);
    PlanScatter(planner, target, planner.InShape(source, before_slice(flat.shape())), 0,
                Indices::Of(planner, flat, table, slices[0]));
    if (!table.Reshaped(slices)) planner.Copy(table, target.Viewed(table.shape()));
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnScatterNdUpdate)
