// Layer, adaptive layer and RMS norms.
#include <ATen/core/Tensor.h>
#include <ATen/ops/native_layer_norm_backward_ops.h>
#include <ATen/ops/native_layer_norm_ops.h>
#include <aclnnop/aclnn_ada_layer_norm_backward.h>
#include <aclnnop/aclnn_ada_layer_norm_v2.h>
#include <aclnnop/aclnn_add_rms_norm.h>
#include <aclnnop/aclnn_layer_norm.h>
#include <aclnnop/aclnn_layer_norm_backward.h>
#include <aclnnop/aclnn_rms_norm.h>
#include <aclnnop/aclnn_rms_norm_grad.h>

#include "device/fallback.h"
#include "device/install.h"
#include "operators/define.h"
#include "operators/launch.h"

namespace foothill::bridge {
namespace {

// One value per row: the input's shape with its last `row_rank` dimensions set to 1.
at::Tensor NewRowStatistic(const at::Tensor& input, int64_t row_rank, at::ScalarType dtype = at::kFloat) {
  at::DimVector sizes(input.sizes());
  std::fill(sizes.end() - std::min(row_rank, input.dim()), sizes.end(), 1);
  return NewTensor(input, sizes, dtype);
}

// Otherwise PyTorch's kernel runs, or explains what is wrong in the words that its users know.
bool SuitsLayerNorm(const at::Tensor& input, c10::IntArrayRef shape, const OptionalTensor& weight,
                    const OptionalTensor& bias) {
  const auto rank = static_cast<size_t>(input.dim());
  return IsPlainFloat(input) && input.numel() > 0 && !shape.empty() && shape.size() <= rank &&
         input.sizes().slice(rank - shape.size()) == shape && FitsAsParameter(weight, input, shape) &&
         FitsAsParameter(bias, input, shape);
}

ThreeTensors LayerNorm(const at::Tensor& input, c10::IntArrayRef shape, const OptionalTensor& weight,
                       const OptionalTensor& bias, double eps) {
  if (!SuitsLayerNorm(input, shape, weight, bias)) {
    return OnCpu<at::_ops::native_layer_norm>::call(input, shape, weight, bias, eps);
  }
  at::Tensor out = NewContiguous(input);
  at::Tensor mean = NewRowStatistic(input, std::ssize(shape)), rstd = NewContiguous(mean);
  FOOTHILL_LAUNCH(aclnnLayerNorm, input, shape, weight, bias, eps, out, mean, rstd);
  return {out, mean, rstd};
}

ThreeTensors LayerNormBackward(const at::Tensor& grad, const at::Tensor& input, c10::IntArrayRef shape,
                               const at::Tensor& mean, const at::Tensor& rstd, const OptionalTensor& weight,
                               const OptionalTensor& bias, OutputMask mask) {
  if (!SuitsLayerNorm(input, shape, weight, bias)) {
    return OnCpu<at::_ops::native_layer_norm_backward>::call(grad, input, shape, mean, rstd, weight, bias,
                                                             mask);
  }
  at::Tensor grad_input = mask[0] ? NewContiguous(input) : at::Tensor();
  at::Tensor grad_weight = NewFloatsIf(mask[1], input, shape), grad_bias = NewFloatsIf(mask[2], input, shape);
  FOOTHILL_LAUNCH(aclnnLayerNormBackward, grad, input, shape, mean, rstd, weight, bias, mask, grad_input,
                  grad_weight, grad_bias);
  return {grad_input, grad_weight, grad_bias};
}

ThreeTensors AdaLayerNorm(const at::Tensor& input, const at::Tensor& scale, const at::Tensor& shift,
                          const OptionalTensor& weight, const OptionalTensor& bias, double eps) {
  at::Tensor out = NewContiguous(input);
  at::Tensor mean = NewRowStatistic(input, 1, input.scalar_type()), rstd = NewContiguous(mean);
  FOOTHILL_LAUNCH(aclnnAdaLayerNormV2, input, scale, shift, weight, bias, eps, out, mean, rstd);
  return {out, mean, rstd};
}

// Returns the gradients that `wanted` selects, in the order input, scale, shift, weight, bias.
std::vector<at::Tensor> AdaLayerNormBackward(const at::Tensor& grad, const at::Tensor& input,
                                             const at::Tensor& mean, const at::Tensor& rstd,
                                             const at::Tensor& scale, const at::Tensor& shift,
                                             const OptionalTensor& weight, const OptionalTensor& bias,
                                             const c10::List<bool>& wanted) {
  const std::array<OptionalTensor, 5> primals{input, scale, shift, weight, bias};
  TORCH_CHECK(wanted.size() == primals.size(), "ada_layer_norm_backward: wanted must have 5 entries");
  std::array<at::Tensor, 5> grads;
  std::vector<at::Tensor> selected;
  for (size_t i = 0; i < grads.size(); ++i) {
    if (!wanted.get(i)) continue;
    TORCH_CHECK(IsPresent(primals[i]), "ada_layer_norm_backward: an absent weight or bias has no gradient");
    selected.push_back(grads[i] = NewContiguous(*primals[i]));
  }
  const int64_t width = input.size(-1);
  FOOTHILL_LAUNCH(aclnnAdaLayerNormBackward, grad, input, c10::IntArrayRef(width), rstd, mean, scale, shift,
                  weight, bias, grads[0], grads[1], grads[2], grads[3], grads[4]);
  return selected;
}

TwoTensors RmsNorm(const at::Tensor& input, const at::Tensor& gamma, double eps) {
  at::Tensor out = NewContiguous(input), rstd = NewRowStatistic(input, gamma.dim());
  FOOTHILL_LAUNCH(aclnnRmsNorm, input, gamma, eps, out, rstd);
  return {out, rstd};
}

TwoTensors RmsNormBackward(const at::Tensor& grad, const at::Tensor& input, const at::Tensor& gamma,
                           const at::Tensor& rstd) {
  at::Tensor grad_input = NewContiguous(input), grad_gamma = NewTensor(input, gamma.sizes(), at::kFloat);
  FOOTHILL_LAUNCH(aclnnRmsNormGrad, grad, input, rstd, gamma, grad_input, grad_gamma);
  return {grad_input, grad_gamma};
}

ThreeTensors AddRmsNorm(const at::Tensor& x1, const at::Tensor& x2, const at::Tensor& gamma, double eps) {
  at::Tensor out = NewContiguous(x1), rstd = NewRowStatistic(x1, gamma.dim()), sum = NewContiguous(x1);
  FOOTHILL_LAUNCH(aclnnAddRmsNorm, x1, x2, gamma, eps, out, rstd, sum);
  return {out, rstd, sum};
}

const AtenKernels kLayerNormKernels([](torch::Library& aten) {
  aten.impl("native_layer_norm", &LayerNorm);
  aten.impl("native_layer_norm_backward", &LayerNormBackward);
});

TORCH_LIBRARY_FRAGMENT(foothill, library) {
  Define(library,
         "ada_layer_norm(Tensor input, Tensor scale, Tensor shift, Tensor? weight, Tensor? bias, float eps) "
         "-> (Tensor, Tensor, Tensor)",
         &AdaLayerNorm);
  Define(library,
         "ada_layer_norm_backward(Tensor grad, Tensor input, Tensor mean, Tensor rstd, Tensor scale, "
         "Tensor shift, Tensor? weight, Tensor? bias, bool[] wanted) -> Tensor[]",
         &AdaLayerNormBackward);
  Define(library, "rms_norm(Tensor input, Tensor gamma, float eps) -> (Tensor, Tensor)", &RmsNorm);
  Define(library,
         "rms_norm_backward(Tensor grad, Tensor input, Tensor gamma, Tensor rstd) -> (Tensor, Tensor)",
         &RmsNormBackward);
  Define(library, "add_rms_norm(Tensor x1, Tensor x2, Tensor gamma, float eps) -> (Tensor, Tensor, Tensor)",
         &AddRmsNorm);
}

}  // namespace
}  // namespace foothill::bridge
