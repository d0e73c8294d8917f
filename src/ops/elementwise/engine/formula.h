// What the element-wise engine knows of an operator. map-inl.h makes it from a struct.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/dtype.h"
#include "core/store_mode.h"
#include "core/walk.h"

namespace foothill {

constexpr int kMaxFormulaInputs = kMaxViews - 1;
constexpr int kMaxFormulaScalars = 3;

// A scalar argument, for floating and for integer kernels.
struct FormulaScalar {
  double real = 0;
  int64_t integer = 0;
};

using FormulaScalars = std::array<FormulaScalar, kMaxFormulaScalars>;

// Dense elements, all of one type.
struct ElementwiseRun {
  aclDataType dtype;
  void* out;
  std::array<const void*, kMaxFormulaInputs> inputs;
  int64_t count;
  const FormulaScalars* scalars;
  StoreMode mode;
};

// Kernels for these types serve tensors of every real type.
using NumberTypes = Types<float, Half, BFloat16, double, int32_t, int64_t>;

enum class Result {
  kSame,      // out has the type of the input
  kPromoted,  // PyTorch's promotion; out is of that kind or a higher one: bool, integer, floating
  kFloating,  // the same, but integers give FLOAT32
  kTruth,     // 1 or 0, in any type
};

struct Formula {
  void (*kernel)(const ElementwiseRun&);
  std::span<const aclDataType> accepts;
  Result result;
  bool takes_any_rank;
};

}  // namespace foothill
