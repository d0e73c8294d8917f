#include <algorithm>

#include "aclnnop/aclnn_tril.h"
#include "aclnnop/aclnn_triu.h"
#include "core/parallel.h"
#include "core/partition.h"
#include "core/walk.h"
#include "ops/movement/elements.h"

using namespace foothill;

namespace {

enum class Side { kLower, kUpper };

struct Plan {
  View out;
  View x;
  Operand zero;
  Walk matrices;
  Side side;
  int64_t diagonal;
};

void KeepTriangle(const Plan& plan, const Frame& frame) {
  const Layout& shape = plan.out.layout;
  const int64_t rows = shape.sizes[shape.rank() - 2];
  const int64_t columns = shape.sizes.back();
  const bool in_place = frame.Get(plan.out.operand) == frame.Get(plan.x.operand);
  const StoreMode mode = StoreModeFor(shape.numel() * ElementSize(plan.zero.dtype));
  const auto matrix_of = [&](const View& view, int64_t offset) {
    return frame.MatrixAt(view.operand, offset, columns > 1 ? view.layout.strides.back() : 1,
                          view.layout.strides[shape.rank() - 2]);
  };
  ParallelRanges(
      shape.numel() / columns, DivideRoundingUp(ChunkElementsFor(shape.numel()), columns),
      [&](int64_t begin, int64_t end) {
        for (int64_t index = begin; index < end; ++index) {
          const int64_t row = index % rows;
          const Offsets offsets = plan.matrices.At(index / rows);
          const Matrix out = matrix_of(plan.out, offsets[0]);
          const bool lower = plan.side == Side::kLower;
          const int64_t edge = std::clamp<int64_t>(row + plan.diagonal + (lower ? 1 : 0), 0, columns);
          const Range kept = lower ? Range{0, edge} : Range{edge, columns};
          const Range cleared = lower ? Range{edge, columns} : Range{0, edge};
          if (kept.size() > 0 && !in_place)
            Convert(out.From(row, kept.begin), matrix_of(plan.x, offsets[1]).From(row, kept.begin), 1,
                    kept.size(), mode);
          if (cleared.size() > 0)
            Convert(out.From(row, cleared.begin), frame.MatrixAt(plan.zero, 0, 0), 1, cleared.size(), mode);
        }
      });
}

aclnnStatus PlanTriangle(const char* name, Side side, const char* self_name, const aclTensor* self,
                         int64_t diagonal, const char* out_name, const aclTensor* out,
                         uint64_t* workspace_size, aclOpExecutor** executor) {
  return PlanOperator(name, workspace_size, executor, [&](Planner& planner) {
    const Tensor x = planner.Input(self_name, self);
    const Tensor y = planner.Output(out_name, out);
    RequireMovable(x, y);
    RequireRank({x}, 2, kMaxRank);
    RequireSameShape({y}, x);
    if (x.numel() == 0) return;
    planner.AllowInPlace(y, {x});
    const int batch_rank = x.rank() - 2;
    planner.Run("triangle", KeepTriangle,
                {planner.AsView(y), planner.AsView(x), planner.AsView(ZeroLike(planner, x)).operand,
                 Walk({y.layout().Dimensions(0, batch_rank), x.layout().Dimensions(0, batch_rank)}), side,
                 std::clamp(diagonal, -kMaxExtent, kMaxExtent)});
  });
}

}  // namespace

aclnnStatus aclnnTrilGetWorkspaceSize(const aclTensor* self, int64_t diagonal, const aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanTriangle("aclnnTril", Side::kLower, "self", self, diagonal, "out", out, workspaceSize, executor);
}
FOOTHILL_DEFINE_LAUNCH(aclnnTril)

aclnnStatus aclnnInplaceTrilGetWorkspaceSize(const aclTensor* selfRef, int64_t diagonal,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanTriangle("aclnnInplaceTril", Side::kLower, "selfRef", selfRef, diagonal, "selfRef", selfRef,
                      workspaceSize, executor);
}
FOOTHILL_DEFINE_LAUNCH(aclnnInplaceTril)

aclnnStatus aclnnTriuGetWorkspaceSize(const aclTensor* self, int64_t diagonal, const aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanTriangle("aclnnTriu", Side::kUpper, "self", self, diagonal, "out", out, workspaceSize, executor);
}
FOOTHILL_DEFINE_LAUNCH(aclnnTriu)

aclnnStatus aclnnInplaceTriuGetWorkspaceSize(const aclTensor* selfRef, int64_t diagonal,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanTriangle("aclnnInplaceTriu", Side::kUpper, "selfRef", selfRef, diagonal, "selfRef", selfRef,
                      workspaceSize, executor);
}
FOOTHILL_DEFINE_LAUNCH(aclnnInplaceTriu)
