#include <algorithm>

#include "aclnnop/aclnn_embedding_renorm.h"
#include "core/parallel.h"
#include "core/thread_scratch.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/movement/indexed_copy.h"
#include "ops/reduce/norms.h"

using namespace foothill;

namespace {

struct Plan {
  View table;
  Indices indices;
  Reduction norm;
  double largest_norm;
};

void Scale(const Matrix& row, int64_t width, double factor) {
  const FormulaScalars scalars = {{{factor}}};
  const auto multiply = MulsFormula().kernel;
  if (row.column_stride == 1)
    return multiply({row.dtype, row.data, {row.data}, width, &scalars, StoreMode::kCached});
  ThreadScratch scratch;
  const Matrix tile{scratch.Take<float>(kTileElements), ACL_FLOAT};
  for (int64_t begin = 0; begin < width; begin += kTileElements) {
    const int64_t count = std::min(kTileElements, width - begin);
    Convert(tile, row.From(0, begin), 1, count);
    Scale(tile, count, factor);
    Convert(row.From(0, begin), tile, 1, count);
  }
}

void Renormalize(const Plan& plan, const Frame& frame) {
  plan.indices.Check(frame);
  const int64_t width = plan.table.layout.sizes[1];
  if (width == 0) return;
  std::vector<int64_t> rows(plan.indices.count);
  for (size_t i = 0; i < rows.size(); ++i)
    rows[i] = plan.indices.At(frame.Get(plan.indices.operand), static_cast<int64_t>(i));
  std::sort(rows.begin(), rows.end());
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  ParallelRanges(std::ssize(rows), DivideRoundingUp(kChunkElements, width), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const Matrix row = frame.MatrixAt(plan.table.operand, rows[i] * plan.table.layout.strides[0],
                                        plan.table.layout.strides[1]);
      const double norm = ReduceLine(plan.norm, row, width);
      if (norm > plan.largest_norm) Scale(row, width, plan.largest_norm / (norm + 1e-7));
    }
  });
}

}  // namespace

aclnnStatus aclnnEmbeddingRenormGetWorkspaceSize(const aclTensor* selfRef, const aclTensor* indices,
                                                 double maxNorm, double normType, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return PlanOperator("aclnnEmbeddingRenorm", workspaceSize, executor, [&](Planner& planner) {
    const Tensor table = planner.Output("selfRef", selfRef);
    const Tensor index = planner.Input("indices", indices);
    RequireDType({table}, FloatTypes{});
    RequireRank({table}, 2, 2);
    const Indices rows = Indices::Of(planner, index, table, table.size(0));
    planner.Run("embedding_renorm", Renormalize,
                {planner.AsView(table), rows, NormOf("normType", normType, table.dtype()), maxNorm});
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnEmbeddingRenorm)
