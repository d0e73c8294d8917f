#include "ops/elementwise/activations.h"

#include "aclnnop/aclnn_elu.h"
#include "aclnnop/aclnn_fast_gelu.h"
#include "aclnnop/aclnn_fast_gelu_backward.h"
#include "aclnnop/aclnn_gelu.h"
#include "aclnnop/aclnn_gelu_v2.h"
#include "aclnnop/aclnn_hardsigmoid.h"
#include "aclnnop/aclnn_hardswish.h"
#include "aclnnop/aclnn_leaky_relu.h"
#include "aclnnop/aclnn_leaky_relu_backward.h"
#include "aclnnop/aclnn_relu.h"
#include "aclnnop/aclnn_sigmoid.h"
#include "aclnnop/aclnn_silu.h"
#include "aclnnop/aclnn_softplus.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/elementwise/activations.cc"
#include <hwy/foreach_target.h>

#include "ops/elementwise/engine/map-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE::formulas {
namespace {

struct Relu : Unary<OrderedTypes> {
  template <class V>
  static HWY_INLINE V Apply(V x) {
    return IfThenZeroElse(x < Constant(x, 0), x);
  }
};

struct LeakyRelu : Unary<FloatTypes, Result::kPromoted> {
  static constexpr bool kTakesAnyRank = true;
  static HWY_INLINE Floats Apply(Floats x, Floats slope) { return IfThenElse(x > Zeros(), x, x * slope); }
};

struct LeakyReluBackward : Binary<FloatTypes> {
  static constexpr bool kTakesAnyRank = true;
  static HWY_INLINE Floats Apply(Floats dy, Floats x, Floats slope) {
    return IfThenElse(x > Zeros(), dy, dy * slope);
  }
};

struct Sigmoid : Unary<> {
  static HWY_INLINE Floats Apply(Floats x) { return math::Sigmoid(x); }
};

struct Silu : Unary<> {
  static HWY_INLINE Floats Apply(Floats x) { return math::Silu(x); }
};

struct Hardsigmoid : Unary<> {
  static HWY_INLINE Floats Apply(Floats x) {
    return math::AtLeast(math::AtMost(x + Splat(3), 6), 0) * Splat(1.0F / 6);
  }
};

struct Hardswish : Unary<> {
  static HWY_INLINE Floats Apply(Floats x) { return x * Hardsigmoid::Apply(x); }
};

struct Gelu : Unary<> {
  static HWY_INLINE Floats Apply(Floats x) { return math::Gelu(x); }
};

struct TanhGelu : Unary<> {
  static HWY_INLINE Floats Apply(Floats x) { return math::TanhGelu(x); }
};

constexpr float kFastGeluFactor = 1.702F;

struct FastGelu : Unary<> {
  static HWY_INLINE Floats Apply(Floats x) { return math::OverOnePlusExp(x, x * Splat(-kFastGeluFactor)); }
};

struct FastGeluBackward : Binary<FloatTypes, Result::kSame> {
  static HWY_INLINE Floats Apply(Floats dy, Floats x) {
    return dy * math::SiluSlope(x * Splat(kFastGeluFactor));
  }
};

struct Elu : Unary<> {
  static HWY_INLINE Floats Apply(Floats x, Floats alpha, Floats scale, Floats input_scale) {
    return scale * IfThenElse(x > Zeros(), x, alpha * math::Expm1(x * input_scale));
  }
};

struct Softplus : Unary<> {
  static HWY_INLINE Floats Apply(Floats x, Floats beta, Floats threshold) {
    return IfThenElse(beta * x > threshold, x, math::LogOfOnePlusExp(beta * x) / beta);
  }
};

}  // namespace
}  // namespace foothill::HWY_NAMESPACE::formulas
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
using namespace foothill;

FOOTHILL_UNARY(Relu)
FOOTHILL_UNARY(LeakyRelu, negativeSlope)
FOOTHILL_UNARY(Sigmoid)
FOOTHILL_UNARY(Silu)
FOOTHILL_UNARY(Hardsigmoid)
FOOTHILL_UNARY(Hardswish)
FOOTHILL_UNARY(Gelu)
FOOTHILL_UNARY(Elu, alpha, scale, inputScale)
FOOTHILL_UNARY(Softplus, beta, threshold)

void foothill::PlanLeakyRelu(Planner& planner, const Tensor& self, double slope, const Tensor& out) {
  PlanMap(planner, FOOTHILL_FORMULA(LeakyRelu), {self}, {{{"slope", Scalar::Of(slope)}}}, out);
}

aclnnStatus aclnnLeakyReluBackwardGetWorkspaceSize(const aclTensor* gradOutput, const aclTensor* self,
                                                   const aclScalar* negativeSlope, bool selfIsResult,
                                                   const aclTensor* out, uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return PlanOperator("aclnnLeakyReluBackward", workspaceSize, executor, [&](Planner& planner) {
    const Tensor dy = planner.Input("gradOutput", gradOutput);
    const Tensor x = planner.Input("self", self);
    const Tensor dx = planner.Output("out", out);
    const double slope = Planner::RealInput("negativeSlope", negativeSlope);
    Require(!selfIsResult || !(slope < 0), "negativeSlope is ", slope,
            ", but with selfIsResult it must not be negative: the result has lost the input's sign");
    PlanMap(planner, FOOTHILL_FORMULA(LeakyReluBackward), {dy, x}, {{{"negativeSlope", Scalar::Of(slope)}}},
            dx);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnLeakyReluBackward)

aclnnStatus aclnnFastGeluGetWorkspaceSize(const aclTensor* self, const aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanMapOperator("aclnnFastGelu", FOOTHILL_FORMULA(FastGelu), {{"self", self}}, {}, {"out", out},
                         workspaceSize, executor);
}
FOOTHILL_DEFINE_LAUNCH(aclnnFastGelu)

aclnnStatus aclnnFastGeluBackwardGetWorkspaceSize(const aclTensor* gradOutput, const aclTensor* self,
                                                  const aclTensor* out, uint64_t* workspaceSize,
                                                  aclOpExecutor** executor) {
  return PlanMapOperator("aclnnFastGeluBackward", FOOTHILL_FORMULA(FastGeluBackward),
                         {{"gradOutput", gradOutput}, {"self", self}}, {}, {"out", out}, workspaceSize,
                         executor);
}
FOOTHILL_DEFINE_LAUNCH(aclnnFastGeluBackward)

Formula foothill::GeluFormula(int64_t approximate) {
  Require(approximate == 0 || approximate == 1, "approximate is ", approximate,
          ", but must be 0 (erf) or 1 (tanh)");
  return approximate == 0 ? FOOTHILL_FORMULA(Gelu) : FOOTHILL_FORMULA(TanhGelu);
}

aclnnStatus aclnnGeluV2GetWorkspaceSize(const aclTensor* x, int64_t approximate, const aclTensor* y,
                                        uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnGeluV2", workspaceSize, executor, [&](Planner& planner) {
    const Tensor input = planner.Input("x", x);
    const Tensor output = planner.Output("y", y);
    PlanMap(planner, GeluFormula(approximate), {input}, {}, output);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnGeluV2)
#endif
