#include "aclnnop/aclnn_argmax.h"
#include "aclnnop/aclnn_mean.h"
#include "aclnnop/aclnn_reduce_sum.h"
#include "ops/reduce/norms.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/reduce/reductions.cc"
#include <hwy/foreach_target.h>

#include "ops/reduce/engine/reducer-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE::reducers {
namespace {

using EveryKernel = Types<float, Half, BFloat16, double, int64_t>;

struct Sum : Reducing<Adding> {
  using Kernels = EveryKernel;
};

struct Mean : Reducing<Adding> {
  static double Finish(double sum, int64_t length, double /*parameter*/) {
    return sum / static_cast<double>(length);
  }
};

struct ArgMax : Reducing<KeepingLargest> {
  using Kernels = EveryKernel;
  static constexpr bool kFindsPosition = true;
};

}  // namespace
}  // namespace foothill::HWY_NAMESPACE::reducers
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
using namespace foothill;

namespace {

aclDataType ArithmeticFor(aclDataType from, aclDataType to) {
  if (!IsFloating(to)) return ACL_INT64;
  return FloatTypes::Has(from) && FloatTypes::Has(to) ? ACL_FLOAT : ACL_DOUBLE;
}

void PlanMean(Planner& planner, const Tensor& x, DimensionSet reduced, const Tensor& out) {
  RequireDType({x}, RealTypes{});
  RequireDType({out}, Types<float, Half, BFloat16, double>{});
  PlanReduction(planner, {FOOTHILL_REDUCER(Mean), ArithmeticFor(x.dtype(), out.dtype())}, x, reduced, out);
}

}  // namespace

aclnnStatus aclnnReduceSumGetWorkspaceSize(const aclTensor* self, const aclIntArray* dims, bool /*keepDims*/,
                                           aclDataType dtype, const aclTensor* out, uint64_t* workspaceSize,
                                           aclOpExecutor** executor) {
  return PlanOperator("aclnnReduceSum", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor y = planner.Output("out", out);

    const DimensionSet reduced = DimensionsOf(x, Planner::IntArrayInput("dims", dims));
    RequireDType({x, y}, RealTypes{});
    RequireDTypeAsSaid(y, dtype);
    // A BOOL says whether any element is not zero.
    const Reduction sum = dtype == ACL_BOOL
                              ? NormOf("p", 0, x.dtype())
                              : Reduction{FOOTHILL_REDUCER(Sum), ArithmeticFor(x.dtype(), dtype)};
    PlanReduction(planner, sum, x, reduced, y);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnReduceSum)

aclnnStatus aclnnMeanGetWorkspaceSize(const aclTensor* self, const aclIntArray* dims, bool /*keepDims*/,
                                      aclDataType dtype, const aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return PlanOperator("aclnnMean", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor y = planner.Output("out", out);

    const DimensionSet reduced = DimensionsOf(x, Planner::IntArrayInput("dims", dims));
    RequireDTypeAsSaid(y, dtype);
    PlanMean(planner, x, reduced, y);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnMean)

aclnnStatus aclnnMeanV2GetWorkspaceSize(const aclTensor* self, const aclIntArray* dims, bool /*keepDims*/,
                                        bool noopWithEmptyAxes, const aclTensor* out, uint64_t* workspaceSize,
                                        aclOpExecutor** executor) {
  return PlanOperator("aclnnMeanV2", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor y = planner.Output("out", out);

    const Dims listed = Planner::IntArrayInput("dims", dims);
    const DimensionSet reduced = DimensionsOf(x, listed);
    PlanMean(planner, x, listed.empty() && noopWithEmptyAxes ? DimensionSet() : reduced, y);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnMeanV2)

aclnnStatus aclnnArgMaxGetWorkspaceSize(const aclTensor* self, int64_t dim, bool /*keepDim*/,
                                        const aclTensor* out, uint64_t* workspaceSize,
                                        aclOpExecutor** executor) {
  return PlanOperator("aclnnArgMax", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor y = planner.Output("out", out);

    RequireDType({x}, OrderedTypes{});
    const int axis = DimensionOf(x, dim);
    const int64_t length = x.AtLeast1d().size(axis);
    RequireHoldsPositions(y, length);
    Require(length > 0, "self has shape ", x.shape(), ", so it has no maximum along dim ", dim);
    PlanReduction(planner, {FOOTHILL_REDUCER(ArgMax), ArithmeticFor(x.dtype(), x.dtype())}, x, Only(axis), y);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnArgMax)
#endif
