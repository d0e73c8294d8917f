// The products of floats.
#include "aclnnop/aclnn_addmm.h"
#include "aclnnop/aclnn_baddbmm.h"
#include "aclnnop/aclnn_batch_matmul.h"
#include "aclnnop/aclnn_gemm.h"
#include "aclnnop/aclnn_matmul.h"
#include "aclnnop/aclnn_mm.h"
#include "aclnnop/aclnn_mv.h"
#include "ops/matrix/product.h"

using namespace foothill;

namespace {

struct Operands {
  Tensor left;
  Tensor right;
  Tensor out;
};

void RequireFloats(const Operands& operands, int8_t cube_math_type) {
  RequireDType({operands.left, operands.right, operands.out}, FloatTypes());
  RequireCubeMathType(cube_math_type);
}

void PlanAtRank(Planner& planner, int rank, const Operands& operands, int8_t cube_math_type,
                const Blend& blend = {}) {
  const auto& [left, right, out] = operands;
  RequireFloats(operands, cube_math_type);
  RequireRank({left, right}, rank, rank);
  RequireShape({out}, ShapeOfProduct(left, right), "the product");
  RequireDType({blend.addend}, FloatTypes());
  if (blend.addend) RequireBroadcastsTo(blend.addend, out);
  PlanProduct(planner, left, right, out, blend);
}

// A vector is one row on the left and one column on the right, which the result then lacks.
void PlanWithVectors(Planner& planner, const Operands& operands, int8_t cube_math_type) {
  RequireFloats(operands, cube_math_type);
  RequireRank({operands.left, operands.right}, 1, kMaxRank);
  const bool lacks_rows = operands.left.rank() == 1;
  const bool lacks_columns = operands.right.rank() == 1;
  const Tensor left = lacks_rows ? operands.left.Repeated(0, 1) : operands.left;
  const Tensor right = lacks_columns ? operands.right.Repeated(1, 1) : operands.right;
  Dims shape = ShapeOfProduct(left, right);
  if (lacks_rows) shape.erase(shape.end() - 2);
  if (lacks_columns) shape.pop_back();
  RequireShape({operands.out}, shape, "the product");
  Tensor out = operands.out;
  if (lacks_columns) out = out.Repeated(out.rank(), 1);
  if (lacks_rows) out = out.Repeated(out.rank() - 1, 1);
  PlanProduct(planner, left, right, out);
}

Tensor TransposedIf(const char* name, int64_t flag, const Tensor& matrix) {
  RequireBetween(name, flag, 0, 1);
  RequireRank({matrix}, 2, 2);
  return flag == 1 ? matrix.Transposed() : matrix;
}

}  // namespace

aclnnStatus aclnnMmGetWorkspaceSize(const aclTensor* self, const aclTensor* mat2, const aclTensor* out,
                                    int8_t cubeMathType, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnMm", workspaceSize, executor, [&](Planner& planner) {
    PlanAtRank(planner, 2,
               {planner.Input("self", self), planner.Input("mat2", mat2), planner.Output("out", out)},
               cubeMathType);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnMm)

aclnnStatus aclnnBatchMatMulGetWorkspaceSize(const aclTensor* self, const aclTensor* mat2,
                                             const aclTensor* out, int8_t cubeMathType,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnBatchMatMul", workspaceSize, executor, [&](Planner& planner) {
    PlanAtRank(planner, 3,
               {planner.Input("self", self), planner.Input("mat2", mat2), planner.Output("out", out)},
               cubeMathType);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnBatchMatMul)

aclnnStatus aclnnMatmulGetWorkspaceSize(const aclTensor* self, const aclTensor* mat2, const aclTensor* out,
                                        int8_t cubeMathType, uint64_t* workspaceSize,
                                        aclOpExecutor** executor) {
  return PlanOperator("aclnnMatmul", workspaceSize, executor, [&](Planner& planner) {
    PlanWithVectors(planner,
                    {planner.Input("self", self), planner.Input("mat2", mat2), planner.Output("out", out)},
                    cubeMathType);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnMatmul)

aclnnStatus aclnnMvGetWorkspaceSize(const aclTensor* self, const aclTensor* vec, const aclTensor* out,
                                    int8_t cubeMathType, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnMv", workspaceSize, executor, [&](Planner& planner) {
    const Operands operands{planner.Input("self", self), planner.Input("vec", vec),
                            planner.Output("out", out)};
    RequireRank({operands.left}, 2, 2);
    RequireRank({operands.right}, 1, 1);
    PlanWithVectors(planner, operands, cubeMathType);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnMv)

aclnnStatus aclnnGemmGetWorkspaceSize(const aclTensor* A, const aclTensor* B, const aclTensor* C, float alpha,
                                      float beta, int64_t transA, int64_t transB, const aclTensor* out,
                                      int8_t cubeMathType, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return PlanOperator("aclnnGemm", workspaceSize, executor, [&](Planner& planner) {
    const Tensor left = TransposedIf("transA", transA, planner.Input("A", A));
    const Tensor right = TransposedIf("transB", transB, planner.Input("B", B));
    const Blend blend{planner.Input("C", C), alpha, beta};
    PlanAtRank(planner, 2, {left, right, planner.Output("out", out)}, cubeMathType, blend);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnGemm)

aclnnStatus aclnnAddmmGetWorkspaceSize(const aclTensor* self, const aclTensor* mat1, const aclTensor* mat2,
                                       const aclScalar* beta, const aclScalar* alpha, const aclTensor* out,
                                       int8_t cubeMathType, uint64_t* workspaceSize,
                                       aclOpExecutor** executor) {
  return PlanOperator("aclnnAddmm", workspaceSize, executor, [&](Planner& planner) {
    const Blend blend{planner.Input("self", self), Planner::RealInput("alpha", alpha),
                      Planner::RealInput("beta", beta)};
    PlanAtRank(planner, 2,
               {planner.Input("mat1", mat1), planner.Input("mat2", mat2), planner.Output("out", out)},
               cubeMathType, blend);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnAddmm)

aclnnStatus aclnnBaddbmmGetWorkspaceSize(const aclTensor* self, const aclTensor* batch1,
                                         const aclTensor* batch2, const aclScalar* beta,
                                         const aclScalar* alpha, const aclTensor* out, int8_t cubeMathType,
                                         uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnBaddbmm", workspaceSize, executor, [&](Planner& planner) {
    const Blend blend{planner.Input("self", self), Planner::RealInput("alpha", alpha),
                      Planner::RealInput("beta", beta)};
    PlanAtRank(planner, 3,
               {planner.Input("batch1", batch1), planner.Input("batch2", batch2), planner.Output("out", out)},
               cubeMathType, blend);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnBaddbmm)
