// Batch norm on one device.
#include <ATen/core/Tensor.h>
#include <ATen/ops/native_batch_norm_backward_ops.h>
#include <ATen/ops/native_batch_norm_ops.h>
#include <aclnnop/aclnn_batch_norm.h>
#include <aclnnop/aclnn_batch_norm_backward.h>

#include <cmath>

#include "device/fallback.h"
#include "device/install.h"
#include "operators/launch.h"

namespace foothill::bridge {
namespace {

// Otherwise PyTorch's kernel runs, or explains what is wrong in the words that its users know.
bool SuitsBatchNorm(const at::Tensor& input, const OptionalTensor& weight, const OptionalTensor& running_mean,
                    const OptionalTensor& running_var, bool training) {
  if (!IsPlainFloat(input) || input.dim() < 2 || input.numel() == 0) return false;
  const c10::IntArrayRef channels = input.sizes().slice(1, 1);
  return IsPresent(running_mean) == IsPresent(running_var) && (training || IsPresent(running_mean)) &&
         FitsAsParameter(weight, input, channels) && FitsAsParameter(running_mean, input, channels) &&
         FitsAsParameter(running_var, input, channels);
}

// As in PyTorch, a result is channels-last or contiguous, whatever other strides the input has.
at::Tensor NewImage(const at::Tensor& input) {
  return input.suggest_memory_format() == at::MemoryFormat::Contiguous ? NewContiguous(input)
                                                                       : NewInSameLayout(input);
}

template <class Function>
at::Tensor MapChannels(const at::Tensor& values, Function function) {
  const at::Tensor floats = values.to(at::kFloat).contiguous();
  at::Tensor mapped = NewContiguous(floats);
  const float* first = floats.const_data_ptr<float>();
  std::transform(first, first + floats.numel(), mapped.mutable_data_ptr<float>(), function);
  return mapped;
}

// aclnn saves the variance where aten saves 1 / sqrt(variance + eps).
at::Tensor InvstdFromVariance(const at::Tensor& variance, double eps) {
  return MapChannels(variance,
                     [eps](double value) { return static_cast<float>(1 / std::sqrt(value + eps)); });
}

ThreeTensors BatchNorm(const at::Tensor& input, const OptionalTensor& weight, const OptionalTensor& bias,
                       const OptionalTensor& running_mean, const OptionalTensor& running_var, bool training,
                       double momentum, double eps) {
  if (!SuitsBatchNorm(input, weight, running_mean, running_var, training)) {
    return OnCpu<at::_ops::native_batch_norm>::call(input, weight, bias, running_mean, running_var, training,
                                                    momentum, eps);
  }
  at::Tensor out = NewImage(input);
  at::Tensor mean = NewTensor(input, input.size(1), at::kFloat), variance = NewContiguous(mean);
  FOOTHILL_LAUNCH(aclnnBatchNorm, input, weight, bias, running_mean, running_var, training, momentum, eps,
                  out, mean, variance);
  if (training) return {out, mean, InvstdFromVariance(variance, eps)};
  return {out, MapChannels(*running_mean, std::identity()).to(input.scalar_type()),
          InvstdFromVariance(*running_var, eps).to(input.scalar_type())};
}

ThreeTensors BatchNormBackward(const at::Tensor& grad, const at::Tensor& input, const OptionalTensor& weight,
                               const OptionalTensor& running_mean, const OptionalTensor& running_var,
                               const OptionalTensor& mean, const OptionalTensor& invstd, bool training,
                               double eps, OutputMask mask) {
  if (!SuitsBatchNorm(input, weight, running_mean, running_var, training)) {
    return OnCpu<at::_ops::native_batch_norm_backward>::call(grad, input, weight, running_mean, running_var,
                                                             mean, invstd, training, eps, mask);
  }
  OptionalTensor saved_mean, saved_variance;
  if (training && IsPresent(invstd)) {
    saved_mean = mean;
    saved_variance =
        MapChannels(*invstd, [eps](double value) { return static_cast<float>(1 / (value * value) - eps); });
  }
  at::Tensor grad_input = mask[0] ? NewImage(input) : at::Tensor();
  at::Tensor grad_weight = NewFloatsIf(mask[1], input, input.size(1));
  at::Tensor grad_bias = NewFloatsIf(mask[2], input, input.size(1));
  FOOTHILL_LAUNCH(aclnnBatchNormBackward, grad, input, weight, running_mean, running_var, saved_mean,
                  saved_variance, training, eps, mask, grad_input, grad_weight, grad_bias);
  return {grad_input, grad_weight, grad_bias};
}

const AtenKernels kBatchNormKernels([](torch::Library& aten) {
  aten.impl("native_batch_norm", &BatchNorm);
  aten.impl("native_batch_norm_backward", &BatchNormBackward);
});

}  // namespace
}  // namespace foothill::bridge
