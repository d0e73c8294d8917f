// Operators on whole tensors. `x + y` only describes a call, which the assignment `z = x + y` makes.
#pragma once

#include "tensor.h"

namespace foothill::ascendc {

// An operator can have no default argument, so its right operand brings the caller's line.
template <class T>
struct RightOperand {
  RightOperand(const AscendC::LocalTensor<T>& given, FOOTHILL_CALL_SITE) : tensor(given), place(site) {}
  AscendC::LocalTensor<T> tensor;
  CallSite place;
};

// `Kind` is Op or CMPMODE.
template <class T, class Kind>
struct [[nodiscard]] Expression {
  template <class U>
  void WriteTo(const AscendC::LocalTensor<U>& dst) const {
    const Call call{name, right.place};
    if constexpr (std::is_same_v<Kind, Op>) {
      static_assert(std::is_same_v<T, U>, "the result must have the operands' element type");
      Elementwise(call, kind, Count(dst.GetSize()), OperandOf(dst), OperandOf(left), OperandOf(right.tensor),
                  {});
    } else {
      static_assert(std::is_integral_v<U>, "a comparison gives bits, in a tensor of integers");
      Compare(call, kind, Count(left.GetSize()), dst.view, OperandOf(left), OperandOf(right.tensor), {});
    }
  }

  const char* name;
  Kind kind;
  AscendC::LocalTensor<T> left;
  RightOperand<T> right;
};

}  // namespace foothill::ascendc

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator.
#define FOOTHILL_TENSOR_OPERATOR(symbol, kind)                                                  \
  template <class T>                                                                            \
  engine_::Expression<T, decltype(kind)> operator symbol(                                       \
      const LocalTensor<T>& left, const engine_::NotDeduced<engine_::RightOperand<T>>& right) { \
    return {"operator" #symbol, kind, left, right};                                             \
  }
FOOTHILL_TENSOR_OPERATOR(+, engine_::Op::kAdd)
FOOTHILL_TENSOR_OPERATOR(-, engine_::Op::kSub)
FOOTHILL_TENSOR_OPERATOR(*, engine_::Op::kMul)
FOOTHILL_TENSOR_OPERATOR(/, engine_::Op::kDiv)
FOOTHILL_TENSOR_OPERATOR(&, engine_::Op::kAnd)
FOOTHILL_TENSOR_OPERATOR(|, engine_::Op::kOr)
FOOTHILL_TENSOR_OPERATOR(<, CMPMODE::LT)
FOOTHILL_TENSOR_OPERATOR(<=, CMPMODE::LE)
FOOTHILL_TENSOR_OPERATOR(>, CMPMODE::GT)
FOOTHILL_TENSOR_OPERATOR(>=, CMPMODE::GE)
FOOTHILL_TENSOR_OPERATOR(==, CMPMODE::EQ)
FOOTHILL_TENSOR_OPERATOR(!=, CMPMODE::NE)
#undef FOOTHILL_TENSOR_OPERATOR
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace AscendC
