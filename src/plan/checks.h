// Argument checks that fail with ACLNN_ERR_PARAM_INVALID. An absent tensor passes every one.
#pragma once

#include <initializer_list>
#include <span>
#include <string_view>

#include "aclnn/acl_meta.h"
#include "core/dtype.h"
#include "core/error.h"
#include "core/function_ref.h"
#include "plan/tensor.h"

namespace foothill {

// Lets a braced list of tensors be passed without copying them.
struct TensorReference {
  TensorReference(const Tensor& tensor) : target(&tensor) {}
  operator const Tensor&() const { return *target; }

  const Tensor* target;
};

using Tensors = std::initializer_list<TensorReference>;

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

// For operators that only move elements: `from` has any type of whole bytes, `to` has the same, and neither
// has a rank that the card refuses.
void RequireMovable(const Tensor& from, const Tensor& to);

// The operator also has the type as an argument, `dtype`.
void RequireDTypeAsSaid(const Tensor& out, aclDataType dtype);
// INT64, or INT32 if that holds every position below `length`.
void RequireHoldsPositions(const Tensor& out, int64_t length);
void RequireSameDType(Tensors tensors, const Tensor& model);
// For weights and statistics, which may be kept wider than the data.
void RequireSameDTypeOrFloat32(Tensors tensors, const Tensor& model);

void RequireRank(Tensors tensors, int lowest, int highest);
void RequireSameShape(Tensors tensors, const Tensor& model);
// `source` says where the shape comes from, as in "normalizedShape".
void RequireShape(Tensors tensors, const Dims& shape, const char* source);
// `tensor` can be repeated to fill the shape of `target`.
void RequireBroadcastsTo(const Tensor& tensor, const Tensor& target);
// Each tensor has one element for each of the `count` things that `model` has, such as "rows".
void RequireOnePer(Tensors tensors, const Tensor& model, int64_t count, const char* things);
// The same dtype and the same shape.
void RequireAlike(Tensors tensors, const Tensor& model);
void RequireNotEmpty(Tensors tensors);
void RequireContiguous(Tensors tensors);
void RequireSameFormat(Tensors tensors, const Tensor& model);
// ND, or the tag that PyTorch gives an ordinary tensor of that rank.
void RequireNdFormat(Tensors tensors);

// The dimension that `dim` names, counting from the end if it is negative. Rank 0 counts as rank 1.
int DimensionOf(const Tensor& tensor, int64_t dim, const char* name = "dim");
void RequireBetween(const char* name, int64_t value, int64_t lowest, int64_t highest = kMaxExtent);
void RequireEntries(const char* name, const Dims& values, int64_t count, const char* reason);

// For arguments whose meaning is not implemented. `names` has theirs, with commas between.
void RequireNull(std::string_view names, std::initializer_list<const void*> handles);
void RequireZero(std::string_view names, std::initializer_list<int64_t> values);
#define FOOTHILL_REQUIRE_NULL(...) ::foothill::RequireNull(#__VA_ARGS__, {__VA_ARGS__})
#define FOOTHILL_REQUIRE_ZERO(...) ::foothill::RequireZero(#__VA_ARGS__, {__VA_ARGS__})

// The position of a text argument among the values that it may have. Null stands for `if_null`, if that is
// given.
int ChoiceOf(const char* name, const char* text, std::span<const std::string_view> choices,
             const char* if_null = nullptr);

// It picks the card's precision. Foothill always computes in float32.
inline void RequireCubeMathType(int8_t type) { RequireBetween("cubeMathType", type, 0, 3); }

// For rules that only a reference page's parameter table states. A CPU has no need of them, but the card may.
void InStrictMode(FunctionRef<void()> checks);

}  // namespace foothill
