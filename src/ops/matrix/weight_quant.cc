#include <cmath>

#include "aclnnop/aclnn_weight_quant_batch_matmul_v2.h"
#include "core/gemm/gemm.h"
#include "core/parallel.h"
#include "ops/matrix/product.h"
#include "ops/matrix/quantized.h"

using namespace foothill;

namespace {

constexpr int64_t kGroupMultiple = 32;

struct Plan {
  ProductShape shape;
  MatrixOperand x, weight, scales, offsets, bias, y;
  int64_t group_size;
};

void MultiplyQuantized(const Plan& plan, const Frame& frame) {
  const QuantizedMatrix weight{plan.weight.At(frame), plan.weight.operand.bit, plan.scales.At(frame),
                               plan.offsets.At(frame), plan.group_size};
  const MatrixProduct product{plan.shape, plan.x.At(frame), weight, plan.y.At(frame), plan.bias.At(frame)};
  ParallelTiles(1, plan.shape,
                [&](int64_t, Range rows, Range columns) { MultiplyTile(product, rows, columns); });
}

struct RequantizePlan {
  ProductShape shape;
  MatrixOperand sums, scales, offsets, y;
};

void Requantize(const RequantizePlan& plan, const Frame& frame) {
  const int64_t width = plan.shape.columns;
  ParallelRanges(plan.shape.rows, DivideRoundingUp(kChunkElements, width), [&](int64_t begin, int64_t end) {
    const auto* scales = frame.Get<float>(plan.scales.operand);
    const auto* offsets = frame.Get<float>(plan.offsets.operand);
    for (int64_t row = begin; row < end; ++row) {
      float* sums = frame.Get<float>(plan.sums.operand) + row * width;
      for (int64_t i = 0; i < width; ++i) {
        const float offset = offsets != nullptr ? offsets[i * plan.offsets.column_stride] : 0;
        sums[i] = std::nearbyint(sums[i] * scales[i * plan.scales.column_stride] + offset);
      }
    }
    Convert(plan.y.At(frame).From(begin, 0), plan.sums.At(frame).From(begin, 0), end - begin, width);
  });
}

}  // namespace

aclnnStatus aclnnWeightQuantBatchMatmulV2GetWorkspaceSize(const aclTensor* x, const aclTensor* weight,
                                                          const aclTensor* antiquantScale,
                                                          const aclTensor* antiquantOffset,
                                                          const aclTensor* quantScale,
                                                          const aclTensor* quantOffset, const aclTensor* bias,
                                                          int antiquantGroupSize, const aclTensor* y,
                                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnWeightQuantBatchMatmulV2", workspaceSize, executor, [&](Planner& planner) {
    const Tensor input = planner.Input("x", x);
    const Tensor stored = planner.Input("weight", weight);
    const Tensor scales = planner.Input("antiquantScale", antiquantScale);
    const Tensor offsets = planner.OptionalInput("antiquantOffset", antiquantOffset);
    const Tensor out_scales = planner.OptionalInput("quantScale", quantScale);
    const Tensor out_offsets = planner.OptionalInput("quantOffset", quantOffset);
    const Tensor addend = planner.OptionalInput("bias", bias);
    const Tensor out = planner.Output("y", y);
    RequireDType({input}, Types<Half, BFloat16>());
    RequireDType(stored, std::array{ACL_INT8, ACL_INT4, ACL_INT32});
    RequireSameDType({scales, offsets}, input);
    RequireSameDTypeOrFloat32({addend}, input);
    RequireDType({out_scales, out_offsets}, Types<float>());
    Require(out_scales || !out_offsets, "quantOffset is given, but quantScale is null");
    out_scales ? RequireDType({out}, Types<int8_t>()) : RequireSameDType({out}, input);
    RequireRank({input, stored}, 2, 2);
    const Tensor values = UnpackedWeight(stored, input.size(1));
    RequireShape({out}, ShapeOfProduct(input, values), "the product");
    const ProductShape shape{out.size(0), out.size(1), input.size(1)};
    Require(antiquantGroupSize >= 0 && antiquantGroupSize % kGroupMultiple == 0, "antiquantGroupSize is ",
            antiquantGroupSize, ", but must be 0 or a positive multiple of ", kGroupMultiple);
    const int64_t groups = antiquantGroupSize > 0 ? DivideRoundingUp(shape.depth, antiquantGroupSize) : 1;
    antiquantGroupSize > 0 ? RequireShape({scales}, {groups, shape.columns}, "weight and antiquantGroupSize")
                           : RequireOnePerColumn(scales, shape.columns, true);
    RequireSameShape({offsets}, scales);
    RequireOnePerColumn(addend, shape.columns, false);
    RequireOnePerColumn(out_scales, shape.columns, true);
    RequireSameShape({out_offsets}, out_scales);
    if (out.numel() == 0) return;

    const auto matrix = [&](const Tensor& tensor, int64_t rows) {
      if (!tensor) return MatrixOperand();
      const bool is_whole = tensor.rank() == 2 && tensor.size(0) == rows && tensor.size(1) == shape.columns;
      return MatrixOperand(planner.AsView(is_whole ? tensor : tensor.Broadcast({rows, shape.columns})));
    };
    const MatrixOperand sums =
        matrix(out_scales ? planner.Temporary("sums", ACL_FLOAT, out.shape()) : out, shape.rows);
    planner.Run("quantized product", MultiplyQuantized,
                {shape, MatrixOperand(planner.AsView(input)), matrix(values, shape.depth),
                 matrix(scales, groups), matrix(offsets, groups), matrix(addend, shape.rows), sums,
                 antiquantGroupSize > 0 ? antiquantGroupSize : RoundUp(shape.depth + 1, kGroupMultiple)});
    if (out_scales)
      planner.Run("requantize", Requantize,
                  {shape, sums, matrix(out_scales, 1), matrix(out_offsets, 1), matrix(out, shape.rows)});
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnWeightQuantBatchMatmulV2)
