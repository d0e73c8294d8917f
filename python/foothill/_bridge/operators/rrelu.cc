#include <ATen/native/Resize.h>
#include <aclnnop/aclnn_rrelu_with_noise.h>

#include "device/generator.h"
#include "device/install.h"
#include "operators/define.h"
#include "operators/launch.h"

namespace foothill::bridge {
namespace {

// As on the card, a call moves the generator by 2^28, in evaluation too; a larger one by what it draws.
uint64_t OffsetStepFor(const at::Tensor& self) {
  return std::max<uint64_t>(uint64_t{1} << 28, (self.numel() + 3) / 4 * 4);
}

at::Tensor& RreluOut(const at::Tensor& self, at::Tensor& noise, const at::Scalar& lower,
                     const at::Scalar& upper, bool training,
                     std::optional<at::Generator> generator,  // NOLINT(*-unnecessary-value-param)
                     at::Tensor& out) {
  TORCH_CHECK(self.is_privateuseone(), "rrelu_with_noise: self is on ", self.device(),
              ", but another argument is on an npu");
  at::native::resize_output(out, self.sizes());
  const RandomPosition position = Advance(generator, self.device().index(), OffsetStepFor(self));
  const auto seed = static_cast<int64_t>(position.seed), offset = static_cast<int64_t>(position.offset);
  if (out.is_same(self)) {
    FOOTHILL_LAUNCH(aclnnInplaceRReluWithNoise, self, noise, lower, upper, training, seed, offset);
  } else {
    FOOTHILL_LAUNCH(aclnnRReluWithNoise, self, noise, lower, upper, training, seed, offset, out);
  }
  return out;
}

at::Tensor Rrelu(const at::Tensor& self, at::Tensor& noise, const at::Scalar& lower, const at::Scalar& upper,
                 bool training, std::optional<at::Generator> generator) {
  at::Tensor out = NewInSameLayout(self);
  return RreluOut(self, noise, lower, upper, training, std::move(generator), out);
}

at::Tensor& RreluInPlace(at::Tensor& self, at::Tensor& noise, const at::Scalar& lower,
                         const at::Scalar& upper, bool training, std::optional<at::Generator> generator) {
  return RreluOut(self, noise, lower, upper, training, std::move(generator), self);
}

// The seed is a tensor so that torch.compile sees a pure function of a random draw.
TwoTensors SeededRrelu(const at::Tensor& input, double lower, double upper, const at::Tensor& seed) {
  at::Tensor out = NewInSameLayout(input), noise = NewInSameLayout(input);
  FOOTHILL_LAUNCH(aclnnRReluWithNoise, input, noise, at::Scalar(lower), at::Scalar(upper), /*training=*/true,
                  seed.item<int64_t>(), int64_t{0}, out);
  return {out, noise};
}

const AtenKernels kRreluKernels([](torch::Library& aten) {
  aten.impl("rrelu_with_noise", &Rrelu);
  aten.impl("rrelu_with_noise.out", &RreluOut);
  aten.impl("rrelu_with_noise_", &RreluInPlace);
});

TORCH_LIBRARY_FRAGMENT(foothill, library) {
  Define(library, "rrelu(Tensor input, float lower, float upper, Tensor seed) -> (Tensor, Tensor)",
         &SeededRrelu);
}

}  // namespace
}  // namespace foothill::bridge
