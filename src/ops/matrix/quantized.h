// What the products with quantised operands share.
#pragma once

#include "core/gemm/integers.h"
#include "plan/matrix.h"

namespace foothill {

// An INT32 operand holds eight INT4 in each element. A weight is packed along its columns or, if it then
// lacks some of the `depth`, along its rows. Other types stay as they are.
Tensor UnpackedRows(const Tensor& left);
Tensor UnpackedWeight(const Tensor& weight, int64_t depth);

// For an IntegerProduct: the combinations that the card takes. Any but `out` may be absent.
void RequireScalingTypes(const Tensor& scales, const Tensor& offsets, const Tensor& bias,
                         const Tensor& row_scales, const Tensor& out);
void RequireIntegerOperands(const Tensor& left, const Tensor& right);

void RequireOnePerColumn(const Tensor& tensor, int64_t columns, bool may_be_single);

inline IntegerMatrix IntegersOf(const MatrixOperand& matrix, const Frame& frame) {
  return {matrix.At(frame), matrix.operand.bit};
}

}  // namespace foothill
