#pragma once

#include <ATen/core/Tensor.h>

namespace foothill::bridge {

// Copies between two float types on one npu with Foothill's kernel, if the tensors suit it.
bool TryConvert(const at::Tensor& source, const at::Tensor& target);

}  // namespace foothill::bridge
