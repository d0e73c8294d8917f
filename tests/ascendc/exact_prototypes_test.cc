// The five reference pages' prototypes, as a program that repeats them would write them.
#define FOOTHILL_EXACT_PROTOTYPES
#include "aclnnop/aclnn_ada_layer_norm_backward.h"
#include "aclnnop/aclnn_dequant_bias.h"
#include "aclnnop/aclnn_rrelu_with_noise.h"
#include "harness.h"

namespace ascendc_test {
namespace {

using In = const aclTensor*;
using Out = aclTensor*;
using Bound = const aclScalar*;

template <class Function, class... Arguments>
constexpr bool kTakes = std::is_same_v<Function, aclnnStatus(Arguments..., uint64_t*, aclOpExecutor**)>;

static_assert(kTakes<decltype(aclnnAdaLayerNormBackwardGetWorkspaceSize), In, In, const aclIntArray*, In, In,
                     In, In, In, In, Out, Out, Out, Out, Out>);
static_assert(
    kTakes<decltype(aclnnRReluWithNoiseGetWorkspaceSize), In, In, Bound, Bound, bool, int64_t, int64_t, Out>);
static_assert(kTakes<decltype(aclnnInplaceRReluWithNoiseGetWorkspaceSize), In, In, Bound, Bound, bool,
                     int64_t, int64_t>);
static_assert(kTakes<decltype(aclnnDequantBiasGetWorkspaceSize), In, In, In, In, int64_t, In>);

TEST(ExactPrototypes, BatchNormHasThePagesTypesAndIsStillChecked) {
  using T = const LocalTensor<float>&;
  void (*plain)(T, T, T, T, T, T, float, BatchNormTiling&) = BatchNorm<float>;
  void (*with_buffer)(T, T, T, T, T, T, const LocalTensor<uint8_t>&, float, BatchNormTiling&) =
      BatchNorm<float>;
  BatchNormTiling unfilled{};
  const LocalTensor<float> t;
  const auto refusal = HasSubstr("core 0: BatchNorm: the tiling was not filled");
  EXPECT_THAT(FailureOf([&] { plain(t, t, t, t, t, t, 0, unfilled); }), refusal);
  EXPECT_THAT(FailureOf([&] { with_buffer(t, t, t, t, t, t, {}, 0, unfilled); }), refusal);
}

}  // namespace
}  // namespace ascendc_test
