// What each element-wise operation takes. Compiled kernels hold the numbers of Op, so their order means
// nothing.
#pragma once

#include <cstddef>

#include "ascendc/detail/engine.h"

namespace foothill::ascendc {

enum class Domain { kNumbers, kFloats, kBits };

struct OpTraits {
  Domain domain;
  bool reads_b;
};

constexpr size_t kOpCount = static_cast<size_t>(Op::kFill) + 1;

constexpr OpTraits TraitsOf(Op op) {
  switch (op) {
    // clang-format off
    case Op::kAdd: case Op::kSub: case Op::kMul: case Op::kDiv: case Op::kMax: case Op::kMin: case Op::kAddRelu:
    case Op::kSubRelu: case Op::kLeakyRelu: case Op::kMulAddDst: case Op::kFusedMulAdd:
      return {Domain::kNumbers, true};
    case Op::kAbs: case Op::kRelu:
      return {Domain::kNumbers, false};
    case Op::kExp: case Op::kLn: case Op::kSqrt: case Op::kRsqrt: case Op::kReciprocal:
      return {Domain::kFloats, false};
    case Op::kAnd: case Op::kOr: case Op::kXor: case Op::kShiftLeft: case Op::kShiftRight: case Op::kFill:
      return {Domain::kBits, true};
    case Op::kNot: case Op::kCopy:
      break;
      // clang-format on
  }
  return {Domain::kBits, false};
}

}  // namespace foothill::ascendc
