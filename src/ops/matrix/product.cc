#include "ops/matrix/product.h"

#include <algorithm>

#include "core/gemm/gemm.h"
#include "core/walk.h"
#include "plan/matrix.h"

namespace foothill {
namespace {

enum Role { kOut, kLeft, kRight, kAddend };

struct Plan {
  ProductShape shape;
  std::array<MatrixOperand, kMaxViews> matrices;
  Walk batches;
  float alpha;
  float beta;
};

void MultiplyBatches(const Plan& plan, const Frame& frame) {
  ParallelTiles(plan.batches.count(), plan.shape, [&](int64_t batch, Range rows, Range columns) {
    const Offsets offsets = plan.batches.At(batch);
    const auto matrix = [&](Role role) { return plan.matrices[role].At(frame, offsets[role]); };
    MultiplyTile(
        {plan.shape, matrix(kLeft), matrix(kRight), matrix(kOut), matrix(kAddend), plan.alpha, plan.beta},
        rows, columns);
  });
}

// Batches that share the right operand, as grouped heads do, become more rows, so that it is read once.
void FoldBatchesIntoRows(Plan& plan) {
  auto& axes = plan.batches.axes;
  const auto continues_rows = [&](const Axis& axis) {
    return axis.strides[kRight] == 0 && std::ranges::all_of(std::array{kOut, kLeft, kAddend}, [&](Role role) {
             return plan.shape.rows == 1 ||
                    axis.strides[role] == plan.shape.rows * plan.matrices[role].row_stride;
           });
  };
  const auto axis = std::find_if(axes.begin(), axes.end(), continues_rows);
  if (axis == axes.end()) return;
  for (const Role role : {kOut, kLeft, kAddend}) {
    if (plan.shape.rows == 1) plan.matrices[role].row_stride = axis->strides[role];
  }
  plan.shape.rows *= axis->size;
  axes.erase(axis);
}

Dims BatchOf(const Tensor& tensor) { return {tensor.shape().begin(), tensor.shape().end() - 2}; }

}  // namespace

Dims ShapeOfProduct(const Tensor& left, const Tensor& right) {
  Require(left.size(-1) == right.size(-2), left.name(), " has ", left.size(-1), " columns, but ",
          right.name(), " has ", right.size(-2), " rows");
  std::optional<Dims> shape = BroadcastShapes(BatchOf(left), BatchOf(right));
  if (!shape)
    Reject(left.name(), " has batches ", BatchOf(left), " and ", right.name(), " has ", BatchOf(right),
           ", which do not broadcast");
  shape->insert(shape->end(), {left.size(-2), right.size(-1)});
  return *shape;
}

Walk BatchesOf(std::span<const View> views) {
  const auto batch_of = [](const View& view) { return view.layout.Dimensions(0, view.layout.rank() - 2); };
  if (views[0].layout.rank() == 2) return {};
  Layouts layouts;
  for (const View& view : views) {
    if (view.operand) layouts.push_back(batch_of(view).BroadcastTo(batch_of(views[0]).sizes));
  }
  return Walk(layouts);
}

void PlanProduct(Planner& planner, const Tensor& left, const Tensor& right, const Tensor& out,
                 const Blend& blend) {
  if (out.numel() == 0) return;
  planner.AllowInPlace(out, {blend.addend});
  const bool adds = blend.addend && blend.beta != 0;
  std::array views = {planner.AsView(out), planner.AsView(left), planner.AsView(right.Untiled()),
                      planner.AsView(adds ? blend.addend.Broadcast(out.shape()) : Tensor())};
  Plan plan{{out.size(-2), out.size(-1), left.size(-1)},
            {},
            {},
            static_cast<float>(blend.alpha),
            static_cast<float>(blend.beta)};
  plan.batches = BatchesOf(views);
  std::ranges::transform(views, plan.matrices.begin(), [](const View& view) { return MatrixOperand(view); });
  FoldBatchesIntoRows(plan);
  // Few columns are few rows of the transposed product.
  if (plan.shape.columns <= kFewRows && plan.shape.columns < plan.shape.rows) {
    std::swap(plan.shape.rows, plan.shape.columns);
    std::swap(plan.matrices[kLeft], plan.matrices[kRight]);
    for (MatrixOperand& matrix : plan.matrices) std::swap(matrix.row_stride, matrix.column_stride);
    for (Axis& axis : plan.batches.axes) std::swap(axis.strides[kLeft], axis.strides[kRight]);
  }
  planner.Run("product", MultiplyBatches, std::move(plan));
}

}  // namespace foothill
