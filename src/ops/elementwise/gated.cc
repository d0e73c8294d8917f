// One half of a tensor, activated, times the other half.
#include "ops/elementwise/gated.h"

#include "aclnnop/aclnn_clipped_swiglu.h"
#include "aclnnop/aclnn_geglu.h"
#include "aclnnop/aclnn_swi_glu.h"
#include "aclnnop/aclnn_swi_glu_grad.h"
#include "ops/elementwise/activations.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/elementwise/gated.cc"
#include <hwy/foreach_target.h>

#include "ops/elementwise/engine/map-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE::formulas {
namespace {

struct SwiGlu : Binary<FloatTypes, Result::kSame> {
  static HWY_INLINE Floats Apply(Floats a, Floats b) { return math::Silu(a) * b; }
};

struct SwiGluGateGrad : Traits<3, FloatTypes, Result::kSame> {
  static HWY_INLINE Floats Apply(Floats dy, Floats a, Floats b) { return dy * b * math::SiluSlope(a); }
};

struct ClippedSwiGlu : Binary<FloatTypes, Result::kSame> {
  static HWY_INLINE Floats Apply(Floats a, Floats b, Floats alpha, Floats limit, Floats bias) {
    const Floats gate = IfThenElse(a > limit, limit, a);
    const Floats value = IfThenElse(Abs(b) > limit, CopySign(limit, b), b);
    return math::OverOnePlusExp(gate, Neg(alpha * gate)) * (value + bias);
  }
};

struct GeGlu : Binary<FloatTypes, Result::kSame> {
  static HWY_INLINE Floats Apply(Floats a, Floats b) { return math::Gelu(a) * b; }
};

struct TanhGeGlu : Binary<FloatTypes, Result::kSame> {
  static HWY_INLINE Floats Apply(Floats a, Floats b) { return math::TanhGelu(a) * b; }
};

struct Product : Binary<FloatTypes, Result::kSame> {
  static HWY_INLINE Floats Apply(Floats a, Floats b) { return a * b; }
};

}  // namespace
}  // namespace foothill::HWY_NAMESPACE::formulas
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
using namespace foothill;

namespace {

std::pair<Tensor, Tensor> HalvesOf(const Tensor& x, int64_t dim, Tensors outputs) {
  RequireRank({x}, 1, kMaxRank);
  const int axis = DimensionOf(x, dim);
  const int64_t half = x.size(axis) / 2;
  Require(x.size(axis) % 2 == 0, x.name(), " has shape ", x.shape(), ", but its size along dim ", dim,
          " must be even");
  RequireShape(outputs, x.ShapeWith(axis, half), Concat("a half of ", x.name()).c_str());
  return {x.Slice(axis, 0, half), x.Slice(axis, half, half)};
}

}  // namespace

Formula foothill::SwiGluFormula(bool is_clipped) {
  return is_clipped ? FOOTHILL_FORMULA(ClippedSwiGlu) : FOOTHILL_FORMULA(SwiGlu);
}

aclnnStatus aclnnSwiGluGetWorkspaceSize(const aclTensor* x, int64_t dim, const aclTensor* out,
                                        uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnSwiGlu", workspaceSize, executor, [&](Planner& planner) {
    const Tensor input = planner.Input("x", x);
    const Tensor output = planner.Output("out", out);
    const auto [gate, up] = HalvesOf(input, dim, {output});
    PlanMap(planner, FOOTHILL_FORMULA(SwiGlu), {gate, up}, {}, output);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnSwiGlu)

aclnnStatus aclnnSwiGluGradGetWorkspaceSize(const aclTensor* gradY, const aclTensor* x, int64_t dim,
                                            const aclTensor* out, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return PlanOperator("aclnnSwiGluGrad", workspaceSize, executor, [&](Planner& planner) {
    const Tensor dy = planner.Input("gradY", gradY);
    const Tensor input = planner.Input("x", x);
    const Tensor dx = planner.Output("out", out);
    RequireDType({input}, FloatTypes());
    RequireSameDType({dy}, input);
    RequireAlike({dx}, input);
    const auto [gate, up] = HalvesOf(input, dim, {dy});
    const auto [gate_grad, up_grad] = HalvesOf(dx, dim, {});
    PlanMap(planner, FOOTHILL_FORMULA(SwiGluGateGrad), {dy, gate, up}, {}, gate_grad);
    PlanMap(planner, FOOTHILL_FORMULA(SwiGlu), {gate, dy}, {}, up_grad);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnSwiGluGrad)

aclnnStatus aclnnClippedSwigluGetWorkspaceSize(const aclTensor* x, const aclTensor* groupIndex, int64_t dim,
                                               double alpha, double limit, double bias, bool interleaved,
                                               const aclTensor* out, uint64_t* workspaceSize,
                                               aclOpExecutor** executor) {
  return PlanOperator("aclnnClippedSwiglu", workspaceSize, executor, [&](Planner& planner) {
    const Tensor input = planner.Input("x", x);
    // The card leaves the rows beyond the groups undefined, so computing them too is right.
    const Tensor groups = planner.OptionalInput("groupIndex", groupIndex);
    const Tensor output = planner.Output("out", out);
    RequireDType({groups}, Types<int64_t>());
    RequireRank({groups}, 1, 1);
    Require(limit > 0, "limit is ", limit, ", but must be positive");
    auto [gate, up] = HalvesOf(input, dim, {output});
    if (interleaved) {
      const int axis = DimensionOf(input, dim);
      gate = input.Slice(axis, 0, output.size(axis), 2);
      up = input.Slice(axis, 1, output.size(axis), 2);
    }
    PlanMap(planner, SwiGluFormula(true), {gate, up},
            {{{"alpha", Scalar::Of(alpha)}, {"limit", Scalar::Of(limit)}, {"bias", Scalar::Of(bias)}}},
            output);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnClippedSwiglu)

aclnnStatus aclnnGeGluV3GetWorkspaceSize(const aclTensor* self, int64_t dim, int64_t approximate,
                                         bool activateLeft, const aclTensor* out, const aclTensor* outGelu,
                                         uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnGeGluV3", workspaceSize, executor, [&](Planner& planner) {
    const Tensor input = planner.Input("self", self);
    const Tensor product = planner.Output("out", out);
    const Tensor factor = planner.Output("outGelu", outGelu);
    auto [gate, up] = HalvesOf(input, dim, {product, factor});
    if (!activateLeft) std::swap(gate, up);
    PlanMap(planner, GeluFormula(approximate), {gate}, {}, factor);
    // A 16-bit factor has been rounded, and the product must be rounded only once.
    const Formula anew = approximate == 0 ? FOOTHILL_FORMULA(GeGlu) : FOOTHILL_FORMULA(TanhGeGlu);
    const bool reuses = factor.dtype() == ACL_FLOAT;
    PlanMap(planner, reuses ? FOOTHILL_FORMULA(Product) : anew, {reuses ? factor : gate, up}, {}, product);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnGeGluV3)
#endif
