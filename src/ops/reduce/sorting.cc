#include "aclnnop/aclnn_argsort.h"
#include "aclnnop/aclnn_topk.h"
#include "ops/reduce/engine/axes.h"
#include "ops/reduce/ranking.h"
#include "plan/planner.h"

using namespace foothill;

namespace {

struct Plan {
  Operand x;
  Operand positions;
  Operand values;
  Axes axes;
  int64_t count;
  bool descending;
};

void Sort(const Plan& plan, const Frame& frame) {
  const Axes& axes = plan.axes;
  axes.ForEachBundle(1, [&](const Bundle& bundle, int64_t /*part*/) {
    const Matrix line = axes.Locate(bundle, 0, frame, plan.x);
    std::vector<int64_t> order = Rank(line, axes.length(), plan.count, plan.descending);
    Convert(axes.Locate(bundle, 1, frame, plan.positions), {order.data(), ACL_INT64}, 1, plan.count);
    if (!plan.values) return;
    const Matrix values = axes.Locate(bundle, 2, frame, plan.values);
    VisitSize(line.dtype, [&]<class Element>() {
      for (int64_t i = 0; i < plan.count; ++i)
        static_cast<Element*>(values.data)[i * values.column_stride] =
            static_cast<const Element*>(line.data)[order[i] * line.column_stride];
    });
  });
}

void PlanSort(Planner& planner, const Tensor& x, int axis, int64_t count, bool descending,
              const Tensor& positions, const Tensor& values) {
  RequireDType({x}, OrderedTypes{});
  RequireHoldsPositions(positions, x.AtLeast1d().size(axis));
  RequireSameDType({values}, x);
  RequireShape({values, positions}, x.rank() > 0 ? x.ShapeWith(axis, count) : Dims(),
               values ? "self and k" : "self");
  if (positions.numel() == 0) return;
  const Axes axes({x.layout(), positions.layout(), (values ? values : positions).layout()}, Only(axis));
  planner.Run("sort", Sort,
              {planner.AsView(x).operand, planner.AsView(positions).operand, planner.AsView(values).operand,
               axes, count, descending});
}

}  // namespace

aclnnStatus aclnnArgsortGetWorkspaceSize(const aclTensor* self, int64_t dim, bool descending,
                                         const aclTensor* out, uint64_t* workspaceSize,
                                         aclOpExecutor** executor) {
  return PlanOperator("aclnnArgsort", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor y = planner.Output("out", out);

    const int axis = DimensionOf(x, dim);
    PlanSort(planner, x, axis, x.AtLeast1d().size(axis), descending, y, Tensor());
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnArgsort)

aclnnStatus aclnnTopkGetWorkspaceSize(const aclTensor* self, int64_t k, int64_t dim, bool largest,
                                      bool /*sorted*/, const aclTensor* valuesOut,
                                      const aclTensor* indicesOut, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return PlanOperator("aclnnTopk", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor values = planner.Output("valuesOut", valuesOut);
    const Tensor indices = planner.Output("indicesOut", indicesOut);
    const int axis = DimensionOf(x, dim);
    RequireBetween("k", k, x.rank() > 0 ? 0 : 1, x.AtLeast1d().size(axis));
    PlanSort(planner, x, axis, k, largest, indices, values);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnTopk)
