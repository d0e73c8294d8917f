#include "aclnnop/aclnn_quant_matmul_v5.h"
#include "aclnnop/aclnn_quant_matmul_weight_nz.h"
#include "core/walk.h"
#include "ops/matrix/product.h"
#include "ops/matrix/quantized.h"

using namespace foothill;

namespace {

enum Role { kOut, kLeft, kRight, kBias };

struct Plan {
  ProductShape shape;
  std::array<MatrixOperand, kMaxViews> matrices;
  Walk batches;
  MatrixOperand scales, offsets, row_scales;
};

void MultiplyIntegers(const Plan& plan, const Frame& frame) {
  ParallelTiles(plan.batches.count(), plan.shape, [&](int64_t batch, Range rows, Range columns) {
    const Offsets offsets = plan.batches.At(batch);
    const auto matrix = [&](Role role) { return plan.matrices[role].Advanced(offsets[role]); };
    MultiplyTile(
        IntegerProduct{plan.shape, IntegersOf(matrix(kLeft), frame), IntegersOf(matrix(kRight), frame),
                       matrix(kOut).At(frame), matrix(kBias).At(frame), plan.scales.At(frame),
                       plan.offsets.At(frame), plan.row_scales.At(frame)},
        rows, columns);
  });
}

// Callers pass an empty tensor for one that they do not have.
Tensor UnlessEmpty(const Tensor& tensor) { return tensor && tensor.numel() == 0 ? Tensor() : tensor; }

struct Operands {
  Tensor left, right, row_scales, scales, offsets, bias, out;
};

void PlanQuantMatmul(Planner& planner, Operands t, bool transposes_left, bool transposes_right) {
  for (const Tensor& operand : {t.left, t.right})
    RequireDType(operand, std::array{ACL_INT8, ACL_INT4, ACL_INT32});
  RequireRank({t.left, t.right}, 2, 6);
  Require(!transposes_left || t.left.dtype() == ACL_INT8, "transposeX1 is true, but x1 is not INT8");
  t.left = transposes_left ? t.left.Transposed() : UnpackedRows(t.left);
  t.right = UnpackedWeight(transposes_right ? t.right.Transposed() : t.right, t.left.size(-1));
  RequireIntegerOperands(t.left, t.right);
  RequireScalingTypes(t.scales, t.offsets, t.bias, t.row_scales, t.out);
  RequireShape({t.out}, ShapeOfProduct(t.left, t.right), "the product");
  const ProductShape shape{t.out.size(-2), t.out.size(-1), t.left.size(-1)};
  RequireOnePerColumn(t.scales, shape.columns, true);
  RequireOnePerColumn(t.offsets, shape.columns, true);
  RequireShape({t.row_scales}, {shape.rows}, "the rows of x1");
  const bool has_batched_bias = t.bias && t.bias.rank() == 3 && t.out.rank() == 3;
  has_batched_bias ? RequireShape({t.bias}, t.out.ShapeWith(1, 1), "out")
                   : RequireOnePerColumn(t.bias, shape.columns, false);
  if (t.out.numel() == 0) return;

  const auto spread = [&](const Tensor& tensor) {
    return MatrixOperand(planner.AsView(tensor ? tensor.Broadcast({shape.rows, shape.columns}) : tensor));
  };
  Plan plan{.shape = shape,
            .scales = spread(t.scales),
            .offsets = spread(t.offsets),
            .row_scales = spread(t.row_scales ? t.row_scales.Repeated(1, 1) : Tensor())};
  const std::array views = {planner.AsView(t.out), planner.AsView(t.left), planner.AsView(t.right),
                            planner.AsView(t.bias ? t.bias.Broadcast(t.out.shape()) : Tensor())};
  plan.batches = BatchesOf(views);
  std::ranges::transform(views, plan.matrices.begin(), [](const View& view) { return MatrixOperand(view); });
  planner.Run("integer product", MultiplyIntegers, std::move(plan));
}

}  // namespace

// The two prototypes have the same parameters.
#define PLAN_QUANT_MATMUL()                                                                         \
  FOOTHILL_REQUIRE_NULL(yScale);                                                                    \
  FOOTHILL_REQUIRE_ZERO(groupSize);                                                                 \
  for (const Tensor& unused :                                                                       \
       {planner.OptionalInput("x1Offset", x1Offset), planner.OptionalInput("yOffset", yOffset)})    \
    Require(!UnlessEmpty(unused), unused.name(), " is not implemented, and must be null or empty"); \
  PlanQuantMatmul(                                                                                  \
      planner,                                                                                      \
      {planner.Input("x1", x1), planner.Input("x2", x2), planner.OptionalInput("x1Scale", x1Scale), \
       planner.Input("x2Scale", x2Scale), UnlessEmpty(planner.OptionalInput("x2Offset", x2Offset)), \
       planner.OptionalInput("bias", bias), planner.Output("out", out)},                            \
      transposeX1, transposeX2)

aclnnStatus aclnnQuantMatmulV5GetWorkspaceSize(const aclTensor* x1, const aclTensor* x2,
                                               const aclTensor* x1Scale, const aclTensor* x2Scale,
                                               const aclTensor* yScale, const aclTensor* x1Offset,
                                               const aclTensor* x2Offset, const aclTensor* yOffset,
                                               const aclTensor* bias, bool transposeX1, bool transposeX2,
                                               int64_t groupSize, const aclTensor* out,
                                               uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnQuantMatmulV5", workspaceSize, executor,
                      [&](Planner& planner) { PLAN_QUANT_MATMUL(); });
}
FOOTHILL_DEFINE_LAUNCH(aclnnQuantMatmulV5)

aclnnStatus aclnnQuantMatmulWeightNzGetWorkspaceSize(
    const aclTensor* x1, const aclTensor* x2, const aclTensor* x1Scale, const aclTensor* x2Scale,
    const aclTensor* yScale, const aclTensor* x1Offset, const aclTensor* x2Offset, const aclTensor* yOffset,
    const aclTensor* bias, bool transposeX1, bool transposeX2, int64_t groupSize, const aclTensor* out,
    uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnQuantMatmulWeightNz", workspaceSize, executor,
                      [&](Planner& planner) { PLAN_QUANT_MATMUL(); });
}
FOOTHILL_DEFINE_LAUNCH(aclnnQuantMatmulWeightNz)
