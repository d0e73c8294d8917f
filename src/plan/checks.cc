#include "plan/checks.h"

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

void RequireMovable(const Tensor& from, const Tensor& to) {
  Require(ElementSize(from.dtype()) > 0, from.name(), " has dtype ", from.dtype(),
          ", but its elements must be whole bytes");
  RequireSameDType({to}, from);
  RequireRank({from, to}, 0, kMaxRank);
}

void RequireDTypeAsSaid(const Tensor& out, aclDataType dtype) {
  Require(out.dtype() == dtype, out.name(), " has dtype ", out.dtype(), ", but dtype says ", dtype);
}

void RequireHoldsPositions(const Tensor& out, int64_t length) {
  RequireDType({out}, IndexTypes{});
  Require(out.dtype() == ACL_INT64 || length - 1 <= INT32_MAX, out.name(),
          " has dtype INT32, which cannot hold positions up to ", length - 1);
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

void RequireBroadcastsTo(const Tensor& tensor, const Tensor& target) {
  Require(BroadcastShapes(target.shape(), tensor.shape()) == target.shape(), tensor.name(), " has shape ",
          tensor.shape(), ", which does not broadcast to the ", target.shape(), " of ", target.name());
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

int DimensionOf(const Tensor& tensor, int64_t dim, const char* name) {
  RequireRank({tensor}, 0, kMaxRank);
  const int rank = std::max(tensor.rank(), 1);
  Require(dim >= -rank && dim < rank, name, " is ", dim, ", but must be from ", -rank, " to ", rank - 1,
          " when ", tensor.name(), " has rank ", tensor.rank());
  return static_cast<int>(dim < 0 ? dim + rank : dim);
}

void RequireBetween(const char* name, int64_t value, int64_t lowest, int64_t highest) {
  Require(value >= lowest && value <= highest, name, " is ", value, ", but must be ",
          value < lowest ? "at least " : "at most ", value < lowest ? lowest : highest);
}

void RequireEntries(const char* name, const Dims& values, int64_t count, const char* reason) {
  Require(std::ssize(values) == count, name, " is ", values, ", but must have ", count, " entries, ", reason);
}

static std::string_view TakeName(std::string_view& names) {
  const std::string_view first = names.substr(0, names.find(','));
  names.remove_prefix(names.find(' ') + 1);
  return first;
}

void RequireNull(std::string_view names, std::initializer_list<const void*> handles) {
  for (const void* handle : handles)
    Require(handle == nullptr, TakeName(names), " is not implemented, and must be null");
}

void RequireZero(std::string_view names, std::initializer_list<int64_t> values) {
  for (const int64_t value : values)
    Require(value == 0, TakeName(names), " is ", value, ", but only 0 is implemented");
}

int ChoiceOf(const char* name, const char* text, std::span<const std::string_view> choices,
             const char* if_null) {
  if (text == nullptr) text = if_null;
  if (text == nullptr) Fail(ACLNN_ERR_PARAM_NULLPTR, name, " is null");
  const auto found = std::ranges::find(choices, std::string_view(text));
  if (found != choices.end()) return static_cast<int>(found - choices.begin());
  std::string known;
  for (const std::string_view choice : choices)
    known += Concat(known.empty() ? "" : ", ", choice.empty() ? "\"\"" : choice);
  Reject(name, " is \"", text, "\", but must be one of ", known);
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
