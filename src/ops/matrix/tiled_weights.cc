// The card tiles weights as FRACTAL_NZ. Here they stay as they are, and products read them by their strides.
#include "aclnnop/aclnn_trans_matmul_weight.h"
#include "core/integer_math.h"
#include "plan/planner.h"
#include "runtime/api_guard.h"

using namespace foothill;

namespace {

using WeightTypes = Types<float, Half, BFloat16, int8_t>;

}  // namespace

aclnnStatus aclnnCalculateMatmulWeightSizeV2(const aclIntArray* tensorShape, aclDataType dataType,
                                             uint64_t* weightTensorSize) {
  return Guard(__func__, [&] {
    uint64_t& result = NonNull("weightTensorSize", weightTensorSize, ACLNN_ERR_PARAM_NULLPTR);
    const Dims shape = Planner::IntArrayInput("tensorShape", tensorShape);
    Require(shape.size() >= 2 && shape.size() <= kMaxRank, "tensorShape is ", shape, ", but must have 2 to ",
            kMaxRank, " entries");
    Require(WeightTypes::Has(dataType), "dataType is ", dataType,
            ", but must be FLOAT32, FLOAT16, BFLOAT16 or INT8");
    int64_t count = 1;
    for (const int64_t size : shape) {
      Require(size >= 0, "tensorShape is ", shape, ", but sizes must not be negative");
      count = SaturatingProduct(count, size);
    }
    Require(count < kMaxExtent, "tensorShape is ", shape, ", whose element count overflows");
    result = count;
  });
}

aclnnStatus aclnnTransMatmulWeightGetWorkspaceSize(const aclTensor* mmWeightRef, uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return PlanOperator("aclnnTransMatmulWeight", workspaceSize, executor, [&](Planner& planner) {
    const Tensor weight = planner.Output("mmWeightRef", mmWeightRef);
    RequireDType({weight}, WeightTypes());
    RequireRank({weight}, 2, kMaxRank);
    planner.AsView(weight.Untiled());  // The launch then checks its memory as if it were written.
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnTransMatmulWeight)
