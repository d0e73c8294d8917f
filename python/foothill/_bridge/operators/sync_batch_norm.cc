// The steps of a batch norm whose statistics span several processes. PyTorch has no CPU kernel for any.
#include <aclnnop/aclnn_batch_norm_elemt.h>
#include <aclnnop/aclnn_batch_norm_elemt_backward.h>
#include <aclnnop/aclnn_batch_norm_gather_stats_with_counts.h>
#include <aclnnop/aclnn_batch_norm_reduce.h>
#include <aclnnop/aclnn_batch_norm_reduce_backward.h>
#include <aclnnop/aclnn_batch_norm_stats.h>
#include <aclnnop/aclnn_sync_batch_norm_gather_stats.h>

#include "device/install.h"
#include "operators/define.h"
#include "operators/launch.h"

namespace foothill::bridge {
namespace {

at::Tensor NewPerChannel(const at::Tensor& input, at::ScalarType dtype = at::kFloat) {
  TORCH_CHECK(input.dim() >= 2,
              "The dim input tensor must more than 1: a batch norm needs (N, C, ...), but input has ",
              "shape ", input.sizes());
  return NewTensor(input, input.size(1), dtype);
}

at::ScalarType StatisticsDtype(const at::Tensor& input, const at::Tensor& mean) {
  return input.dtype() == at::kHalf && mean.dtype() == at::kHalf ? at::kHalf : at::kFloat;
}

TwoTensors BatchNormReduce(const at::Tensor& input) {
  at::Tensor sum = NewPerChannel(input), square_sum = NewContiguous(sum);
  FOOTHILL_LAUNCH(aclnnBatchNormReduce, input, sum, square_sum);
  return {sum, square_sum};
}

TwoTensors GatherSums(const at::Tensor& input, const at::Tensor& sums, const at::Tensor& square_sums,
                      const OptionalTensor& running_mean, const OptionalTensor& running_var, double momentum,
                      double eps, const at::Tensor& counts) {
  at::Tensor mean = NewPerChannel(input, sums.scalar_type()), invstd = NewContiguous(mean);
  FOOTHILL_LAUNCH(aclnnSyncBatchNormGatherStats, sums, square_sums, counts.to(at::kInt), running_mean,
                  running_var, static_cast<float>(momentum), static_cast<float>(eps), mean, invstd);
  return {mean, invstd};
}

TwoTensors BatchNormStats(const at::Tensor& input, double eps) {
  at::Tensor mean = NewPerChannel(input), invstd = NewContiguous(mean);
  FOOTHILL_LAUNCH(aclnnBatchNormStats, input, eps, mean, invstd);
  return {mean, invstd};
}

TwoTensors GatherStats(const at::Tensor& input, const at::Tensor& means, const at::Tensor& invstds,
                       const OptionalTensor& running_mean, const OptionalTensor& running_var, double momentum,
                       double eps, const at::Tensor& counts) {
  at::Tensor mean = NewPerChannel(input, StatisticsDtype(input, means)), invstd = NewContiguous(mean);
  FOOTHILL_LAUNCH(aclnnBatchNormGatherStatsWithCounts, input, means, invstds, running_mean, running_var,
                  momentum, eps, counts, mean, invstd);
  return {mean, invstd};
}

at::Tensor BatchNormElemt(const at::Tensor& input, const OptionalTensor& weight, const OptionalTensor& bias,
                          const at::Tensor& mean, const at::Tensor& invstd, double eps) {
  at::Tensor out = NewInSameLayout(input);
  FOOTHILL_LAUNCH(aclnnBatchNormElemt, input, weight, bias, mean, invstd, eps, out);
  return out;
}

std::tuple<at::Tensor, at::Tensor, at::Tensor, at::Tensor> BackwardReduce(
    const at::Tensor& grad, const at::Tensor& input, const at::Tensor& mean, const at::Tensor& invstd,
    const OptionalTensor& weight, bool for_input, bool for_weight, bool for_bias) {
  const auto new_if = [&](bool wanted) {
    return wanted ? NewPerChannel(input, StatisticsDtype(input, mean)) : at::Tensor();
  };
  at::Tensor sum_dy = new_if(for_input), sum_dy_xmu = new_if(for_input);
  at::Tensor grad_weight = new_if(for_weight), grad_bias = new_if(for_bias);
  FOOTHILL_LAUNCH(aclnnBatchNormReduceBackward, grad, input, mean, invstd, weight, for_input, for_weight,
                  for_bias, sum_dy, sum_dy_xmu, grad_weight, grad_bias);
  return {sum_dy, sum_dy_xmu, grad_weight, grad_bias};
}

at::Tensor BackwardElemt(const at::Tensor& grad, const at::Tensor& input, const at::Tensor& mean,
                         const at::Tensor& invstd, const OptionalTensor& weight, const at::Tensor& sum_dy,
                         const at::Tensor& sum_dy_xmu, const at::Tensor& counts) {
  at::Tensor grad_input = NewInSameLayout(input);
  // SyncBatchNorm passes a column of counts.
  FOOTHILL_LAUNCH(aclnnBatchNormElemtBackward, grad, input, mean, invstd, weight, sum_dy, sum_dy_xmu,
                  counts.reshape(-1), grad_input);
  return grad_input;
}

const AtenKernels kSyncBatchNormKernels([](torch::Library& aten) {
  aten.impl("batch_norm_stats", &BatchNormStats);
  aten.impl("batch_norm_gather_stats_with_counts", &GatherStats);
  aten.impl("batch_norm_elemt", &BatchNormElemt);
  aten.impl("batch_norm_backward_reduce", &BackwardReduce);
  aten.impl("batch_norm_backward_elemt", &BackwardElemt);
});

TORCH_LIBRARY_FRAGMENT(foothill, library) {
  Define(library, "batch_norm_reduce(Tensor input) -> (Tensor, Tensor)", &BatchNormReduce);
  Define(library,
         "batch_norm_gather_sums(Tensor input, Tensor sums, Tensor square_sums, Tensor(a!)? running_mean, "
         "Tensor(b!)? running_var, float momentum, float eps, Tensor counts) -> (Tensor, Tensor)",
         &GatherSums);
}

}  // namespace
}  // namespace foothill::bridge
