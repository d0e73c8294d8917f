// Planning needs no data, so these can use shapes of any size.
#include <deque>

#include "aclnnop/aclnn_ada_layer_norm_backward.h"
#include "aclnnop/aclnn_batch_norm_reduce.h"
#include "aclnnop/aclnn_dequant_bias.h"
#include "aclnnop/aclnn_rrelu_with_noise.h"
#include "cases/batch_norms.h"
#include "support/element.h"
#include "support/verify.h"

namespace foothill::test {
namespace {

class Workspace : public testing::Test {
 protected:
  aclTensor* Unbound(aclDataType dtype, const Dims& shape, const Dims& strides = {}) {
    aclTensor* tensor =
        aclCreateTensor(shape.data(), shape.size(), dtype, strides.empty() ? nullptr : strides.data(), 0,
                        ACL_FORMAT_ND, nullptr, 0, nullptr);
    tensors_.emplace_back(tensor, aclDestroyTensor);
    return tensor;
  }

  template <class Plan, class... Args>
  static void ExpectAtMostATenthOf(aclDataType dtype, const Dims& shape, Plan plan, Args... args) {
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    Must(plan(args..., &size, &executor));
    Must(aclDestroyAclOpExecutor(executor));
    EXPECT_LE(size, Count(shape) * SizeOf(dtype) / 10) << "dtype " << dtype << ", shape " << ToText(shape);
  }

  // Every way of dealing about 2^25 elements to three dimensions, with sizes that are and are not round.
  static std::vector<Dims> LargeShapes() {
    std::vector<Dims> shapes;
    const Dims sizes = {1,   2,   3,    7,    16,    47,     49,      95,     100,
                        255, 256, 1000, 4096, 16385, 100000, 1 << 20, 1 << 25};
    for (const int64_t first : sizes) {
      for (const int64_t second : sizes) {
        if (first * second > 1 << 25) continue;
        const int64_t rest = (1 << 25) / (first * second);
        shapes.insert(shapes.end(), {{rest, first, second}, {first, rest, second}, {first, second, rest}});
      }
    }
    return shapes;
  }

 private:
  std::deque<std::shared_ptr<aclTensor>> tensors_;
};

TEST_F(Workspace, OfAdaLayerNormBackwardIsSmall) {
  Case values;
  for (const aclDataType dtype : {ACL_FLOAT, ACL_BF16}) {
    for (const Dims& shape : LargeShapes()) {
      aclTensor* x = Unbound(dtype, shape);
      aclTensor* per_row = Unbound(dtype, {shape[0], shape[1], 1});
      aclTensor* per_batch = Unbound(dtype, {shape[0], shape[2]});
      aclTensor* per_column = Unbound(dtype, {shape[2]});
      const auto* normalized = static_cast<const aclIntArray*>(values.IntArray("", {shape[2]}).value.get());
      ExpectAtMostATenthOf(dtype, shape, aclnnAdaLayerNormBackwardGetWorkspaceSize, x, x, normalized, per_row,
                           per_row, per_batch, per_batch, per_column, per_column, x, per_batch, per_batch,
                           per_column, per_column);
    }
  }
}

TEST_F(Workspace, OfBatchNormReduceIsSmall) {
  for (const aclDataType dtype : {ACL_FLOAT, ACL_BF16}) {
    for (const Dims& shape : LargeShapes()) {
      aclTensor* sums = Unbound(ACL_FLOAT, {shape[1]});
      for (const Dims& strides : {DenseStrides(shape), ChannelsLastStrides(shape)}) {
        ExpectAtMostATenthOf(dtype, shape, aclnnBatchNormReduceGetWorkspaceSize,
                             Unbound(dtype, shape, strides), sums, sums);
      }
    }
  }
}

TEST_F(Workspace, OfDequantBiasAndRReluIsSmall) {
  Case values;
  const auto* bound = static_cast<const aclScalar*>(values.Scalar("", 0.5).value.get());
  for (const Dims& shape : {Dims{1, 1 << 24}, {4096, 4096}}) {
    aclTensor* per_column = Unbound(ACL_BF16, {shape[1]});
    aclTensor* out = Unbound(ACL_BF16, shape);
    ExpectAtMostATenthOf(ACL_INT32, shape, aclnnDequantBiasGetWorkspaceSize, Unbound(ACL_INT32, shape),
                         per_column, nullptr, per_column, ACL_BF16, out);
    ExpectAtMostATenthOf(ACL_BF16, shape, aclnnRReluWithNoiseGetWorkspaceSize, out, out, bound, bound, true,
                         0, 0, out);
  }
}

}  // namespace
}  // namespace foothill::test
