#include "ops/reduce/norms.h"

#include "aclnnop/aclnn_norm.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/reduce/norms.cc"
#include <hwy/foreach_target.h>

#include "ops/reduce/engine/reducer-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE::reducers {
namespace {

template <class Way>
struct OfMagnitudes : Reducing<Way> {
  static HWY_INLINE Floats Term(Floats x, Floats /*p*/) { return Abs(x); }
  static double Term(double x, double /*p*/) { return std::abs(x); }
};

using OneNorm = OfMagnitudes<Adding>;
using SmallestMagnitude = OfMagnitudes<KeepingSmallest>;

struct LargestMagnitude : OfMagnitudes<KeepingLargest> {
  static constexpr float kStart = 0;
};

struct NonZeroCount : Reducing<Adding> {
  static HWY_INLINE Floats Term(Floats x, Floats /*p*/) { return IfThenZeroElse(x == Zeros(), Splat(1)); }
  static double Term(double x, double /*p*/) { return x == 0 ? 0 : 1; }
};

struct EuclideanNorm : Reducing<Adding> {
  template <class V>
  static HWY_INLINE V Term(V x, V /*p*/) {
    return x * x;
  }
  static double Finish(double sum, int64_t /*length*/, double /*p*/) { return std::sqrt(sum); }
};

struct PNorm : Reducing<Adding> {
  using Kernels = Types<float, double>;

  static HWY_INLINE Floats Term(Floats x, Floats p) { return math::Pow(Abs(x), p); }
  static double Term(double x, double p) { return powf64(std::abs(x), p); }
  static double Finish(double sum, int64_t /*length*/, double p) { return powf64(sum, 1 / p); }
};

}  // namespace
}  // namespace foothill::HWY_NAMESPACE::reducers
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
using namespace foothill;

Reduction foothill::NormOf(const char* name, double p, aclDataType dtype) {
  Require(!std::isnan(p), name, " is NaN, but must be a number");
  const aclDataType arithmetic = dtype == ACL_DOUBLE ? ACL_DOUBLE : ACL_FLOAT;
  if (p == 0) return {FOOTHILL_REDUCER(NonZeroCount), arithmetic};
  if (p == 1) return {FOOTHILL_REDUCER(OneNorm), arithmetic};
  if (p == 2) return {FOOTHILL_REDUCER(EuclideanNorm), arithmetic};
  if (std::isinf(p))
    return {p > 0 ? FOOTHILL_REDUCER(LargestMagnitude) : FOOTHILL_REDUCER(SmallestMagnitude), arithmetic};
  // High powers soon leave float's range, and low ones have roots that magnify its errors.
  const bool suits_float = std::abs(p) >= 0.25 && std::abs(p) <= 8;
  return {FOOTHILL_REDUCER(PNorm), suits_float ? arithmetic : ACL_DOUBLE, p};
}

aclnnStatus aclnnNormGetWorkspaceSize(const aclTensor* self, const aclScalar* p, const aclIntArray* dims,
                                      bool /*keepDims*/, const aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return PlanOperator("aclnnNorm", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor y = planner.Output("out", out);

    const double order = Planner::RealInput("p", p);
    const DimensionSet reduced = DimensionsOf(x, Planner::IntArrayInput("dims", dims));
    RequireDType({x, y}, Types<float, Half, BFloat16, double>{});
    PlanReduction(planner, NormOf("p", order, y.dtype() == ACL_DOUBLE ? ACL_DOUBLE : x.dtype()), x, reduced,
                  y);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnNorm)
#endif
