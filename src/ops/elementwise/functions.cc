// Signs, rounding, roots and reciprocals.
#include "aclnnop/aclnn_abs.h"
#include "aclnnop/aclnn_ceil.h"
#include "aclnnop/aclnn_floor.h"
#include "aclnnop/aclnn_neg.h"
#include "aclnnop/aclnn_reciprocal.h"
#include "aclnnop/aclnn_round.h"
#include "aclnnop/aclnn_sign.h"
#include "aclnnop/aclnn_sqrt.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/elementwise/functions.cc"
#include <hwy/foreach_target.h>

#include "ops/elementwise/engine/map-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE::formulas {
namespace {

struct Abs : Unary<OrderedTypes> {
  template <class V>
  static HWY_INLINE V Apply(V x) {
    return hn::Abs(x);
  }
};

struct Neg : Unary<SignedTypes> {
  template <class V>
  static HWY_INLINE V Apply(V x) {
    return hn::Neg(x);
  }
};

struct Sign : Unary<OrderedTypes> {
  template <class V>
  static HWY_INLINE V Apply(V x) {
    return IfThenElse(x > Constant(x, 0), Constant(x, 1),
                      IfThenElse(x < Constant(x, 0), Constant(x, -1), x + Constant(x, 0)));
  }
};

struct Ceil : Unary<> {
  static HWY_INLINE Floats Apply(Floats x) { return math::Ceil(x); }
};

struct Floor : Unary<> {
  static HWY_INLINE Floats Apply(Floats x) { return math::Floor(x); }
};

struct Round : Unary<> {
  static HWY_INLINE Floats Apply(Floats x) { return math::Round(x); }
};

struct Sqrt : Unary<> {
  static HWY_INLINE Floats Apply(Floats x) { return hn::Sqrt(x); }
};

struct Reciprocal : Unary<> {
  static HWY_INLINE Floats Apply(Floats x) { return Splat(1) / x; }
};

}  // namespace
}  // namespace foothill::HWY_NAMESPACE::formulas
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
using namespace foothill;

FOOTHILL_UNARY(Abs)
FOOTHILL_UNARY(Neg)
FOOTHILL_UNARY(Sign)
FOOTHILL_UNARY(Ceil)
FOOTHILL_UNARY(Floor)
FOOTHILL_UNARY(Round)
FOOTHILL_UNARY(Sqrt)
FOOTHILL_UNARY(Reciprocal)
#endif
