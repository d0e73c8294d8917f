#include "ops/elementwise/engine/promotion.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace foothill {
namespace {

enum class Kind { kBool, kInteger, kFloating };

Kind KindOf(aclDataType dtype) {
  if (dtype == ACL_BOOL) return Kind::kBool;
  return IsFloating(dtype) ? Kind::kFloating : Kind::kInteger;
}

bool IsUnsigned(aclDataType dtype) { return Types<uint8_t, uint16_t, uint32_t, uint64_t>::Has(dtype); }

// PyTorch's rule for two tensors, under which one of rank 0 counts only if it is of a higher kind.
aclDataType PromoteTypes(const Tensor& first, const Tensor& second) {
  const aclDataType a = first.dtype();
  const aclDataType b = second.dtype();
  if (KindOf(a) != KindOf(b)) return KindOf(a) > KindOf(b) ? a : b;
  if (a == b || (first.rank() > 0 && second.rank() == 0)) return a;
  if (first.rank() == 0 && second.rank() > 0) return b;
  const aclDataType wider = ElementSize(a) >= ElementSize(b) ? a : b;
  if (IsFloating(a)) return ElementSize(a) == ElementSize(b) ? ACL_FLOAT : wider;
  if (IsUnsigned(a) == IsUnsigned(b)) return wider;
  // The narrowest signed type that holds both.
  const int64_t size = std::max(ElementSize(wider), 2 * ElementSize(IsUnsigned(a) ? a : b));
  return size == 2 ? ACL_INT16 : (size == 4 ? ACL_INT32 : ACL_INT64);
}

bool IsWhole(double value) { return value == std::trunc(value); }

// Clients pass FLOAT scalars beside tensors of any type, so it is `out` that says whether a scalar makes the
// arithmetic on an integer tensor floating.
aclDataType PromoteWithScalars(const Formula& formula, aclDataType dtype,
                               std::span<const NamedScalar> scalars, const Tensor& out) {
  for (const auto& [name, scalar] : scalars) {
    if (KindOf(scalar.dtype) <= KindOf(dtype)) continue;
    if (formula.result == Result::kTruth) {
      const double value = scalar.ToDouble(name);
      if (!IsWhole(value) || std::abs(value) >= 0x1p63) return ACL_DOUBLE;
      if (dtype == ACL_BOOL) dtype = ACL_INT32;
    } else if (IsFloating(scalar.dtype) && IsFloating(out.dtype())) {
      return out.dtype();
    } else if (dtype == ACL_BOOL) {
      dtype = out.dtype();
    }
  }
  return dtype;
}

FormulaScalar Lower(const NamedScalar& scalar, aclDataType promoted) {
  const double real = scalar.value.ToDouble(scalar.name);
  if (IsFloating(promoted)) return {real};
  Require(IsWhole(real), scalar.name, " is ", real, ", but must be a whole number for a result of dtype ",
          promoted);
  return {real, promoted == ACL_BOOL ? static_cast<int64_t>(real != 0) : scalar.value.ToInteger(scalar.name)};
}

}  // namespace

Arithmetic ChooseArithmetic(const Formula& formula, Tensors inputs, std::span<const NamedScalar> scalars,
                            const Tensor& out) {
  for (const Tensor& input : inputs) RequireDType(input, formula.accepts);
  const Tensor& first = *inputs.begin();
  if (formula.result == Result::kSame) RequireSameDType({out}, first);
  RequireDType(out, formula.result == Result::kTruth ? std::span<const aclDataType>(RealTypes::kDTypes)
                                                     : formula.accepts);

  aclDataType promoted = inputs.size() == 1 ? PromoteWithScalars(formula, first.dtype(), scalars, out)
                                            : PromoteTypes(first, inputs.begin()[1]);
  if (formula.result == Result::kFloating && !IsFloating(promoted))
    promoted = out.dtype() == ACL_DOUBLE ? ACL_DOUBLE : ACL_FLOAT;

  Arithmetic arithmetic{};
  bool wide = ElementSize(promoted) == 8 || promoted == ACL_UINT32;
  for (size_t i = 0; i < scalars.size(); ++i) {
    arithmetic.scalars[i] = Lower(scalars[i], promoted);
    wide = wide || !std::in_range<int32_t>(arithmetic.scalars[i].integer);
  }
  Require(formula.result == Result::kTruth || KindOf(out.dtype()) >= KindOf(promoted), out.name(),
          " has dtype ", out.dtype(), ", which cannot hold a result of dtype ", promoted);

  const auto is_promoted = [&](const Tensor& tensor) { return tensor.dtype() == promoted; };
  if (IsFloating(promoted)) {
    const bool one_type = is_promoted(out) && std::all_of(inputs.begin(), inputs.end(), is_promoted);
    arithmetic.kernel_dtype = one_type || wide ? promoted : ACL_FLOAT;
  } else {
    arithmetic.kernel_dtype = wide ? ACL_INT64 : ACL_INT32;
  }
  const bool wraps = !IsFloating(promoted) && formula.result != Result::kTruth;
  arithmetic.wrap_dtype = wraps ? promoted : arithmetic.kernel_dtype;
  return arithmetic;
}

}  // namespace foothill
