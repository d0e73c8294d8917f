#pragma once

#include <cstring>

#include "ascendc/detail/operator_abi.h"

namespace foothill::ascendc {

// Or -1. An output with the name of an input is that tensor, and has no aclnn parameter of its own.
inline int FindOperand(const char* name, List<OperandSpec> operands) {
  for (size_t i = 0; i < operands.count; ++i) {
    if (std::strcmp(operands[i].name, name) == 0) return static_cast<int>(i);
  }
  return -1;
}

}  // namespace foothill::ascendc
