#include "ops/matrix/quantized.h"

namespace foothill {

Tensor UnpackedRows(const Tensor& left) {
  return left.dtype() == ACL_INT32 ? left.AsInt4(left.rank() - 1) : left;
}

Tensor UnpackedWeight(const Tensor& weight, int64_t depth) {
  if (weight.dtype() != ACL_INT32) return weight.Untiled();
  return weight.Untiled().AsInt4(weight.rank() - (weight.size(-2) == depth ? 1 : 2));
}

void RequireScalingTypes(const Tensor& scales, const Tensor& offsets, const Tensor& bias,
                         const Tensor& row_scales, const Tensor& out) {
  RequireDType({out}, Types<int8_t, Half, BFloat16, int32_t>());
  RequireDType({offsets, row_scales}, Types<float>());
  const aclDataType dtype = out.dtype();
  Require(!offsets || dtype == ACL_INT8, offsets.name(), " is given, but ", out.name(), " has dtype ", dtype,
          ", not INT8");
  Require(!row_scales || IsFloating(dtype), row_scales.name(), " is given, but ", out.name(), " has dtype ",
          dtype, ", not a float type");
  if (dtype == ACL_BF16 || dtype == ACL_INT32) {
    RequireDType({scales}, Types<float, BFloat16>());
  } else {
    row_scales ? RequireDType({scales}, Types<float>())
               : RequireDType({scales}, Types<float, int64_t, uint64_t>());
  }
  if (dtype == ACL_BF16) {
    RequireDType({bias}, Types<int32_t, BFloat16, float>());
  } else {
    row_scales ? RequireDType({bias}, Types<int32_t, Half, float>()) : RequireDType({bias}, Types<int32_t>());
  }
}

void RequireIntegerOperands(const Tensor& left, const Tensor& right) {
  RequireDType(left, std::array{ACL_INT8, ACL_INT4});
  RequireSameDType({right}, left);
  Require(left.size(-1) <= kDeepestIntegerProduct, left.name(), " has ", left.size(-1),
          " columns, but sums of more than ", kDeepestIntegerProduct, " might overflow");
}

void RequireOnePerColumn(const Tensor& tensor, int64_t columns, bool may_be_single) {
  const bool fits = !tensor || (tensor.rank() <= 2 &&
                                ((tensor.numel() == columns && tensor.AtLeast1d().size(-1) == columns) ||
                                 (may_be_single && tensor.numel() == 1)));
  Require(fits, tensor.name(), " has shape ", tensor.shape(), ", but must have shape [", columns, "] or [1, ",
          columns, "] to match weight", may_be_single ? ", or one element" : "");
}

}  // namespace foothill
