// Argument checks that fail with ACLNN_ERR_PARAM_INVALID. An absent tensor passes every one.
#pragma once

#include <initializer_list>
#include <span>

#include "aclnn/acl_meta.h"
#include "core/dtype.h"
#include "core/error.h"
#include "core/function_ref.h"
#include "ops/common/tensor.h"

namespace foothill {

using Tensors = std::initializer_list<Tensor>;

template <class... Parts>
[[noreturn]] void Reject(const Parts&... parts) {
  Fail(ACLNN_ERR_PARAM_INVALID, parts...);
}

template <class... Parts>
void Require(bool condition, const Parts&... parts) {
  Check(condition, ACLNN_ERR_PARAM_INVALID, parts...);
}

void RequireDType(const Tensor& tensor, std::span<const aclDataType> allowed);

template <class... Ts>
void RequireDType(Tensors tensors, Types<Ts...> allowed) {
  for (const Tensor& tensor : tensors) RequireDType(tensor, allowed.kDTypes);
}

void RequireSameDType(Tensors tensors, const Tensor& model);
// For weights and statistics, which may be kept wider than the data.
void RequireSameDTypeOrFloat32(Tensors tensors, const Tensor& model);

void RequireRank(Tensors tensors, int lowest, int highest);
void RequireSameShape(Tensors tensors, const Tensor& model);
// `source` says where the shape comes from, as in "normalizedShape".
void RequireShape(Tensors tensors, const Dims& shape, const char* source);
// Each tensor has one element for each of the `count` things that `model` has, such as "rows".
void RequireOnePer(Tensors tensors, const Tensor& model, int64_t count, const char* things);
// The same dtype and the same shape.
void RequireAlike(Tensors tensors, const Tensor& model);
void RequireNotEmpty(Tensors tensors);
void RequireContiguous(Tensors tensors);
void RequireSameFormat(Tensors tensors, const Tensor& model);
// ND, or the tag that PyTorch gives an ordinary tensor of that rank.
void RequireNdFormat(Tensors tensors);

// For rules that only a reference page's parameter table states. A CPU has no need of them, but the card may.
void InStrictMode(FunctionRef<void()> checks);

}  // namespace foothill
