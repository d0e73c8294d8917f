#include <algorithm>
#include <cmath>

#include "aclnnop/aclnn_rrelu_with_noise.h"
#include "ops/elementwise/activations.h"
#include "ops/random/rrelu_with_noise/plan.h"

using namespace foothill;

UniformRange UniformRange::Between(double first, double second) {
  const auto lowest = static_cast<float>(std::min(first, second));
  const auto highest = static_cast<float>(std::max(first, second));
  const auto middle = static_cast<float>(first / 2 + second / 2);
  // Instruction sets clamp NaN differently, so bounds that are not finite give one slope.
  if (!std::isfinite(middle) || !std::isfinite(lowest) || !std::isfinite(highest))
    return {middle, 0, middle, middle};
  return {middle, static_cast<float>(std::abs(second - first) * 0x1p-32), lowest, highest};
}

namespace {

constexpr int kHighestRank = 32;

enum class Form { kOutOfPlace, kInPlace };

// PyTorch's binding passes DOUBLE, which the page does not list.
void RequireBoundType(const char* name, const Scalar& bound, const Tensor& self, Form form) {
  if (form == Form::kOutOfPlace)
    return Require(IsFloating(bound.dtype), name, " has dtype ", bound.dtype, ", but must have a float type");
  Require(bound.dtype == self.dtype() || bound.dtype == ACL_DOUBLE, name, " has dtype ", bound.dtype,
          ", but must be DOUBLE or have that of self, ", self.dtype());
}

void PlanRRelu(Planner& planner, Form form, const Tensor& self, const Tensor& out,
               const aclTensor* noise_handle, const aclScalar* lower_handle, const aclScalar* upper_handle,
               bool training, int64_t seed, int64_t offset) {
  const Tensor noise = planner.Output("noise", noise_handle);
  const Scalar lower_bound = Planner::ScalarInput("lower", lower_handle);
  const Scalar upper_bound = Planner::ScalarInput("upper", upper_handle);
  const double lower = lower_bound.ToDouble("lower");
  const double upper = upper_bound.ToDouble("upper");

  RequireDType({self, noise}, FloatTypes{});
  RequireSameDType({noise, out}, self);
  RequireSameFormat({noise, out}, self);
  RequireRank({self, noise}, 0, kHighestRank);
  Require(noise.numel() >= self.numel(), "noise has ", noise.numel(), " elements, but needs at least the ",
          self.numel(), " of self");
  RequireSameShape({out}, self);
  InStrictMode([&] {
    RequireNdFormat({self});
    // The in-place form's table only recommends it.
    if (form == Form::kOutOfPlace) RequireSameShape({noise}, self);
    RequireBoundType("lower", lower_bound, self, form);
    RequireBoundType("upper", upper_bound, self, form);
  });
  if (self.numel() == 0) return;

  if (!training && !planner.on_gpu()) return PlanLeakyRelu(planner, self, lower / 2 + upper / 2, out);
  planner.AllowInPlace(out, {self});
  const Tensor written = noise.numel() > self.numel() ? Planner::Updated(noise) : noise;
  // Each row starts the generator afresh, which a short one would not repay.
  const Rows transposed =
      self.rank() > 1 && self.size(-1) >= 512 ? planner.AsTransposedRows(self, 1) : Rows();
  planner.Run("rrelu", RReluOnCpu,
              {.self = transposed ? transposed : Rows{planner.AsDense(self)},
               .width = transposed ? self.size(-1) : self.numel(),
               .noise = training ? planner.AsDense(written) : Operand(),
               .out = planner.AsDense(out),
               .count = self.numel(),
               .slopes = UniformRange::Between(lower, upper),
               .random = {static_cast<uint64_t>(seed)},
               .position = static_cast<uint64_t>(offset)});
}

}  // namespace

aclnnStatus aclnnRReluWithNoiseGetWorkspaceSize(const aclTensor* self, const aclTensor* noise,
                                                const aclScalar* lower, const aclScalar* upper, bool training,
                                                int64_t seed, int64_t offset, FOOTHILL_OUTPUT* out,
                                                uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnRReluWithNoise", workspaceSize, executor, [&](Planner& planner) {
    const Tensor input = planner.Input("self", self);
    PlanRRelu(planner, Form::kOutOfPlace, input, planner.Output("out", out), noise, lower, upper, training,
              seed, offset);
  });
}

aclnnStatus aclnnInplaceRReluWithNoiseGetWorkspaceSize(const aclTensor* self, const aclTensor* noise,
                                                       const aclScalar* lower, const aclScalar* upper,
                                                       bool training, int64_t seed, int64_t offset,
                                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnInplaceRReluWithNoise", workspaceSize, executor, [&](Planner& planner) {
    const Tensor input = planner.Input("self", self);
    PlanRRelu(planner, Form::kInPlace, input, planner.Output("self", self), noise, lower, upper, training,
              seed, offset);
  });
}

FOOTHILL_DEFINE_LAUNCH(aclnnRReluWithNoise)
FOOTHILL_DEFINE_LAUNCH(aclnnInplaceRReluWithNoise)
