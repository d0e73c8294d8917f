#pragma once

#include "plan/planner.h"

namespace foothill {

// The last two dimensions of a view, as a kernel gets them. False if the view is absent.
struct MatrixOperand {
  MatrixOperand() = default;
  explicit MatrixOperand(const View& view) : operand(view.operand) {
    const auto& [sizes, strides] = view.layout;
    const int rank = view.layout.rank();
    if (!operand) return;
    // Strides that are never stepped along may hold any value.
    if (sizes[rank - 2] > 1) row_stride = strides[rank - 2];
    if (sizes[rank - 1] > 1) column_stride = strides[rank - 1];
  }

  explicit operator bool() const { return static_cast<bool>(operand); }

  // The matrix that starts `offset` elements on. An absent one has null data.
  Matrix At(const Frame& frame, int64_t offset = 0) const {
    return operand ? frame.MatrixAt(operand, offset, column_stride, row_stride) : Matrix{};
  }

  // The same as a new operand, which suits packed types too.
  MatrixOperand Advanced(int64_t offset) const {
    MatrixOperand moved = *this;
    if (operand) moved.operand = operand.Advanced(offset);
    return moved;
  }

  Operand operand;
  int64_t row_stride = 0;
  int64_t column_stride = 1;
};

}  // namespace foothill
