#include "ops/elementwise/leaky_relu/plan.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/elementwise/leaky_relu/op.cc"
#include <hwy/foreach_target.h>

#include "ops/elementwise/engine/map-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

void LeakyReluKernel(const ElementwiseRun& run) {
  Map<1>(FloatTypes{}, run, [](Floats x, Floats slope) FOOTHILL_INLINE {
    return hn::IfThenElse(hn::Gt(x, Zeros()), x, hn::Mul(x, slope));
  });
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
using namespace foothill;

void foothill::PlanLeakyRelu(Planner& planner, const Tensor& self, double slope, const Tensor& out) {
  RequireDType({self, out}, FloatTypes{});
  PlanElementwise(planner, FOOTHILL_DISPATCH(LeakyReluKernel), out, {self}, self.dtype(), {slope});
}
#endif
