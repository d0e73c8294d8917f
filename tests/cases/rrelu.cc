#include "cases/rrelu.h"

#include <algorithm>
#include <array>

#include "aclnnop/aclnn_rrelu_with_noise.h"
#include "support/element.h"

namespace foothill::test {
namespace {

// The same bits are promised everywhere, so this follows the page's float32 steps exactly.
double Slope(double lower, double upper, uint32_t word) {
  const auto step = static_cast<float>(std::abs(upper - lower) / 4294967296.0);
  const float slope =
      static_cast<float>(lower / 2 + upper / 2) + static_cast<float>(static_cast<int32_t>(word)) * step;
  return std::clamp(slope, static_cast<float>(std::min(lower, upper)),
                    static_cast<float>(std::max(lower, upper)));
}

}  // namespace

uint32_t RandomWord(uint64_t seed, uint64_t index) {
  constexpr uint64_t kLow = 0xFFFFFFFF;
  std::array<uint64_t, 4> x = {index / 4 & kLow, index / 4 >> 32, 0, 0};
  std::array<uint64_t, 2> key = {seed & kLow, seed >> 32};
  for (int round = 0; round < 10; ++round) {
    const uint64_t p = 0xD2511F53 * x[0];
    const uint64_t q = 0xCD9E8D57 * x[2];
    x = {q >> 32 ^ x[1] ^ key[0], q & kLow, p >> 32 ^ x[3] ^ key[1], p & kLow};
    key = {(key[0] + 0x9E3779B9) & kLow, (key[1] + 0xBB67AE85) & kLow};
  }
  return static_cast<uint32_t>(x[index % 4]);
}

void RRelu(Case& c, const RReluSpec& spec) {
  Argument& self =
      spec.in_place ? c.Updated("self", spec.dtype, spec.shape) : c.Input("self", spec.dtype, spec.shape);
  Argument& noise = spec.training && !spec.noise_shape
                        ? c.Output("noise", spec.dtype, spec.shape)
                        : c.Updated("noise", spec.dtype, spec.noise_shape.value_or(spec.shape));
  if (!spec.training) noise.share_read = noise.share_written = 0;
  Argument& lower = c.Scalar("lower", spec.lower, spec.bound_type);
  Argument& upper = c.Scalar("upper", spec.upper, spec.bound_type);
  Argument& out = spec.in_place ? self : c.Output("out", spec.dtype, spec.shape);
  if (spec.in_place) {
    c.Call(PHASES(aclnnInplaceRReluWithNoise), self, noise, lower, upper, spec.training, spec.seed,
           spec.offset);
  } else {
    c.Call(PHASES(aclnnRReluWithNoise), self, noise, lower, upper, spec.training, spec.seed, spec.offset,
           out);
  }
  c.Reference([&, spec] {
    const double low = Rounded(spec.bound_type, spec.lower);
    const double high = Rounded(spec.bound_type, spec.upper);
    for (int64_t i = 0; i < self.tensor->count(); ++i) {
      const double x = self[i];
      const double slope =
          spec.training
              ? Rounded(spec.dtype,
                        Slope(low, high, RandomWord(spec.seed, static_cast<uint64_t>(spec.offset) + i)))
              : (low + high) / 2;
      const double factor = x <= 0 ? slope : 1;
      if (spec.training) noise.Expect(i, Exactly(factor));
      out.Expect(i, x * factor);
    }
  });
}

namespace {

void DrawRRelu(Case& c) {
  RRelu(c, {.dtype = c.dtype(),
            .shape = c.shape(),
            .training = c.Vary({true, true, true, false}),
            .in_place = c.phases().is_inplace_form(),
            .seed = c.Draw(-(int64_t{1} << 61), int64_t{1} << 61),
            .offset = c.Draw(-(int64_t{1} << 61), int64_t{1} << 61),
            .bound_type = c.Vary({ACL_DOUBLE, c.dtype()})});
}

const bool kRegistered = Register({
    {.phases = PHASES(aclnnRReluWithNoise),
     .describe = DrawRRelu,
     .ranks = {0, 32},
     .in_place = {{"out", "self"}},
     .any_shape = {"noise"}},
    {.phases = PHASES(aclnnInplaceRReluWithNoise),
     .describe = DrawRRelu,
     .ranks = {0, 32},
     .any_shape = {"noise"}},
});

}  // namespace
}  // namespace foothill::test
