// Sums, products, quotients and powers, of tensors and scalars.
#include "ops/elementwise/arithmetic.h"

#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_div.h"
#include "aclnnop/aclnn_mul.h"
#include "aclnnop/aclnn_pow.h"
#include "aclnnop/aclnn_pow_tensor_tensor.h"
#include "aclnnop/aclnn_sub.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/elementwise/arithmetic.cc"
#include <hwy/foreach_target.h>

#include "ops/elementwise/engine/map-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE::formulas {
namespace {

struct Add : Binary<> {
  static constexpr bool kTakesAnyRank = true;
  template <class V>
  static HWY_INLINE V Apply(V a, V b, V alpha) {
    return a + alpha * b;
  }
};

struct Sub : Binary<> {
  template <class V>
  static HWY_INLINE V Apply(V a, V b, V alpha) {
    return a - alpha * b;
  }
};

struct Mul : Binary<> {
  static constexpr bool kTakesAnyRank = true;
  template <class V>
  static HWY_INLINE V Apply(V a, V b) {
    return a * b;
  }
};

struct Div : Binary<RealTypes, Result::kFloating> {
  template <class V>
  static HWY_INLINE V Apply(V a, V b) {
    return a / b;
  }
};

using Adds = WithScalar<Add>;
using Subs = WithScalar<Sub>;
using Muls = WithScalar<Mul>;
using Divs = WithScalar<Div>;

struct PowTensorTensor : Binary<OrderedTypes> {
  template <class V>
  static HWY_INLINE V Apply(V base, V exponent) {
    if constexpr (std::is_same_v<V, Floats>) {
      return math::Pow(base, exponent);
    } else if constexpr (std::is_same_v<hn::TFromV<V>, double>) {
      return PerLane(powf64, base, exponent);
    } else {
      return PerLane(IntegerPower, base, exponent);
    }
  }
};

struct PowScalarTensor : Unary<OrderedTypes, Result::kPromoted> {
  template <class V>
  static HWY_INLINE V Apply(V exponent, V base) {
    return PowTensorTensor::Apply(base, exponent);
  }
};

struct RoundedProduct : Binary<FloatTypes, Result::kSame> {
  static HWY_INLINE Floats Apply(Floats x, Floats y) { return math::Round(x * y); }
};

}  // namespace
}  // namespace foothill::HWY_NAMESPACE::formulas
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
using namespace foothill;

FOOTHILL_BINARY(Add, other, alpha)
FOOTHILL_BINARY(Sub, other, alpha)
FOOTHILL_BINARY(Mul, other)
FOOTHILL_BINARY(Div, other)
FOOTHILL_UNARY(Adds, other, alpha)
FOOTHILL_UNARY(Subs, other, alpha)
FOOTHILL_UNARY(Muls, other)
FOOTHILL_UNARY(Divs, other)
FOOTHILL_BINARY(PowTensorTensor, exponent)

aclnnStatus aclnnPowScalarTensorGetWorkspaceSize(const aclScalar* self, const aclTensor* exponent,
                                                 const aclTensor* out, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return PlanMapOperator("aclnnPowScalarTensor", FOOTHILL_FORMULA(PowScalarTensor), {{"exponent", exponent}},
                         {{"self", self}}, {"out", out}, workspaceSize, executor);
}
FOOTHILL_DEFINE_LAUNCH(aclnnPowScalarTensor)

Formula foothill::RoundedProductFormula() { return FOOTHILL_FORMULA(RoundedProduct); }
Formula foothill::MulsFormula() { return FOOTHILL_FORMULA(Muls); }
#endif
