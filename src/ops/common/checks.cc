#include "ops/common/checks.h"

#include <algorithm>
#include <string>

#include "runtime/diagnostics/settings.h"

namespace foothill {

void RequireDType(const Tensor& tensor, std::span<const aclDataType> allowed) {
  if (!tensor || std::find(allowed.begin(), allowed.end(), tensor.dtype()) != allowed.end()) return;
  std::string choices;
  for (size_t i = 0; i < allowed.size(); ++i) {
    if (i > 0) choices += i + 1 < allowed.size() ? ", " : " or ";
    AppendTo(choices, allowed[i]);
  }
  Reject(tensor.name(), " has dtype ", tensor.dtype(), ", but must be ", choices);
}

void RequireSameDType(Tensors tensors, const Tensor& model) {
  for (const Tensor& tensor : tensors) {
    if (!tensor || !model) continue;
    Require(tensor.dtype() == model.dtype(), tensor.name(), " has dtype ", tensor.dtype(),
            ", but must have that of ", model.name(), ", ", model.dtype());
  }
}

void RequireSameDTypeOrFloat32(Tensors tensors, const Tensor& model) {
  for (const Tensor& tensor : tensors) {
    if (!tensor) continue;
    Require(tensor.dtype() == model.dtype() || tensor.dtype() == ACL_FLOAT, tensor.name(), " has dtype ",
            tensor.dtype(), ", but must be FLOAT32 or have that of ", model.name(), ", ", model.dtype());
  }
}

void RequireRank(Tensors tensors, int lowest, int highest) {
  for (const Tensor& tensor : tensors) {
    if (!tensor || (tensor.rank() >= lowest && tensor.rank() <= highest)) continue;
    const char* bound = tensor.rank() < lowest ? "at least " : "at most ";
    Reject(tensor.name(), " has rank ", tensor.rank(), " (shape ", tensor.shape(), "), but must have rank ",
           lowest == highest ? "" : bound, std::clamp(tensor.rank(), lowest, highest));
  }
}

void RequireSameShape(Tensors tensors, const Tensor& model) {
  if (model) RequireShape(tensors, model.shape(), model.name());
}

void RequireShape(Tensors tensors, const Dims& shape, const char* source) {
  for (const Tensor& tensor : tensors) {
    if (!tensor) continue;
    Require(tensor.shape() == shape, tensor.name(), " has shape ", tensor.shape(), ", but must have shape ",
            shape, " to match ", source);
  }
}

void RequireOnePer(Tensors tensors, const Tensor& model, int64_t count, const char* things) {
  for (const Tensor& tensor : tensors) {
    if (!tensor) continue;
    Require(tensor.numel() == count, tensor.name(), " has ", tensor.numel(), " elements, but ", model.name(),
            " has ", count, " ", things);
  }
}

void RequireAlike(Tensors tensors, const Tensor& model) {
  RequireSameDType(tensors, model);
  RequireSameShape(tensors, model);
}

void RequireNotEmpty(Tensors tensors) {
  for (const Tensor& tensor : tensors) {
    if (tensor)
      Require(tensor.numel() > 0, tensor.name(), " has shape ", tensor.shape(), ", but must not be empty");
  }
}

void RequireContiguous(Tensors tensors) {
  for (const Tensor& tensor : tensors) {
    if (!tensor) continue;
    Require(tensor.layout().IsContiguous(), tensor.name(), " has shape ", tensor.shape(), " and strides ",
            tensor.layout().strides, ", but must be contiguous");
  }
}

void RequireSameFormat(Tensors tensors, const Tensor& model) {
  for (const Tensor& tensor : tensors) {
    if (!tensor) continue;
    Require(tensor.format() == model.format(), tensor.name(), " has format ", tensor.format(),
            ", but must have that of ", model.name(), ", ", model.format());
  }
}

void RequireNdFormat(Tensors tensors) {
  for (const Tensor& tensor : tensors) {
    if (!tensor) continue;
    Require(tensor.format() == ACL_FORMAT_ND || tensor.format() == FormatForRank(tensor.rank()),
            tensor.name(), " has format ", tensor.format(), " at rank ", tensor.rank(), ", but must be ND");
  }
}

void InStrictMode(FunctionRef<void()> checks) {
  if (!Diagnostics::Get().strict) return;
  try {
    checks();
  } catch (const Error& error) {
    Fail(error.code(), "strict mode: ", error.what());
  }
}

}  // namespace foothill
