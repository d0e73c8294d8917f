// Ascend's memory formats, each of which is a tag on the storage.
#pragma once

#include <ATen/ATen.h>

#include "NPUStream.h"

namespace at_npu::native {

inline int64_t get_npu_format(const at::Tensor& tensor) {
  static const auto format = c10_npu::detail::Operator<int64_t(const at::Tensor&)>("npu::get_npu_format");
  return format.call(tensor);
}

// A copy.
inline at::Tensor npu_format_cast(const at::Tensor& tensor, int64_t format) {
  using Option = std::optional<int64_t>;
  static const auto cast = c10_npu::detail::Operator<at::Tensor(const at::Tensor&, int64_t, Option, Option)>(
      "npu::npu_format_cast");
  return cast.call(tensor, format, std::nullopt, std::nullopt);
}

inline at::Tensor empty_with_format(c10::IntArrayRef sizes, const c10::TensorOptions& options, int64_t format,
                                    bool /*keep_format*/ = false) {
  return npu_format_cast(at::empty(sizes, options), format);
}

}  // namespace at_npu::native
