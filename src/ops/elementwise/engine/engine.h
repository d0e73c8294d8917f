// Broadcasting, strides and mixed types for element-wise operators, whose kernels then see only dense runs of
// one type.
#pragma once

#include <array>
#include <cstdint>

#include "core/block_grid.h"
#include "core/store_mode.h"
#include "ops/common/planner.h"

namespace foothill {

constexpr int kMaxElementwiseInputs = BlockGrid::kMaxViews - 1;

// An operator's scalar argument, for floating and for integer kernels.
struct ElementwiseScalar {
  // Refuses a fraction if the result is to be an integer.
  static ElementwiseScalar For(aclDataType promoted, const char* name, const aclScalar* handle);

  double real = 0;
  int64_t integer = 0;
};

struct ElementwiseRun {
  aclDataType dtype;
  void* out;
  std::array<const void*, kMaxElementwiseInputs> inputs;
  int64_t count;
  ElementwiseScalar scalar;
  StoreMode mode;
};

using ElementwiseKernel = void (*)(const ElementwiseRun&);

// The types that a kernel needs in order to serve tensors of any of RealTypes. FloatTypes alone serve
// themselves.
using NumberTypes = Types<float, Half, BFloat16, double, int32_t, int64_t>;

// The tensors of a binary operator over RealTypes, in either of its forms.
struct BinaryTensors {
  static BinaryTensors OutOfPlace(Planner& planner, const aclTensor* self, const aclTensor* other,
                                  const aclTensor* out);
  static BinaryTensors InPlace(Planner& planner, const aclTensor* self, const aclTensor* other);

  Tensor self, other, out;
};

// PyTorch's rule for two tensors, under which one of rank 0 counts only if it is of a higher kind.
aclDataType PromoteTypes(const Tensor& first, const Tensor& second);

// Checks that the inputs broadcast to out's shape, and that a result of type `promoted` may be stored in it.
// `out` may be one of the inputs.
void PlanElementwise(Planner& planner, ElementwiseKernel kernel, const Tensor& out, Tensors inputs,
                     aclDataType promoted, ElementwiseScalar scalar = {});

}  // namespace foothill
