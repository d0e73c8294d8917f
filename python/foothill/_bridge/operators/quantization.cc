#include <aclnnop/aclnn_dequant_bias.h>
#include <aclnnop/aclnn_dynamic_quant_v2.h>

#include "operators/define.h"
#include "operators/launch.h"

namespace foothill::bridge {
namespace {

TwoTensors DynamicQuant(const at::Tensor& input, const OptionalTensor& smooth_scales,
                        const OptionalTensor& group_index) {
  TORCH_CHECK(input.dim() >= 2, "dynamic_quant: input has ", input.dim(),
              " dimensions, but needs at least 2");
  at::Tensor quantized = NewTensor(input, input.sizes(), at::kChar);
  at::Tensor scale = NewTensor(input, input.sizes().slice(0, input.dim() - 1), at::kFloat);
  FOOTHILL_LAUNCH(aclnnDynamicQuantV2, input, smooth_scales, group_index, int64_t{ACL_INT8}, quantized, scale,
                  /*offset=*/nullptr);
  return {quantized, scale};
}

at::Tensor DequantBias(const at::Tensor& x, const at::Tensor& weight_scale,
                       const OptionalTensor& activation_scale, const OptionalTensor& bias,
                       at::ScalarType output_dtype) {
  TORCH_CHECK(output_dtype == at::kHalf || output_dtype == at::kBFloat16, "dequant_bias: output_dtype is ",
              output_dtype, ", but must be float16 or bfloat16");
  at::Tensor out = NewTensor(x, x.sizes(), output_dtype);
  FOOTHILL_LAUNCH(aclnnDequantBias, x, weight_scale, activation_scale, bias, int64_t{AclDtype(output_dtype)},
                  out);
  return out;
}

TORCH_LIBRARY_FRAGMENT(foothill, library) {
  Define(library,
         "dynamic_quant(Tensor input, Tensor? smooth_scales, Tensor? group_index) -> (Tensor, Tensor)",
         &DynamicQuant);
  Define(library,
         "dequant_bias(Tensor x, Tensor weight_scale, Tensor? activation_scale, Tensor? bias, "
         "ScalarType output_dtype) -> Tensor",
         &DequantBias);
}

}  // namespace
}  // namespace foothill::bridge
