// The arguments of a project's operator, checked against its definition.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ascendc/detail/operator_abi.h"
#include "plan/planner.h"

namespace foothill::ascendc {

struct GivenOperand {
  const OperandSpec* spec;
  bool is_output;
  std::vector<Tensor> tensors;  // None if it is absent.
  int same_as = -1;             // For an output with an input's name, that input's position.
};

struct GivenAttribute {
  AttributeValue value() const { return {words.empty() ? nullptr : words.data(), count}; }

  std::vector<int64_t> words;  // The elements, and then zeros. Empty for the default.
  size_t count = 0;
};

struct OperatorArguments {
  OperatorArguments(Planner& planner, const OperatorSpec& op, const CallArgument* arguments);

  // The entry of the type lists that the tensors fit.
  size_t ChooseCombination() const;
  // As in "x FLOAT16[8, 16], y FLOAT16[8, 16]".
  std::string DescribeTensors() const;

  std::vector<GivenOperand> operands;  // Inputs, and then outputs.
  std::vector<GivenAttribute> attributes;
};

inline aclFormat FormatIn(const OperandSpec& spec, size_t combination) {
  return spec.formats.count > 0 ? static_cast<aclFormat>(spec.formats[combination]) : ACL_FORMAT_ND;
}

}  // namespace foothill::ascendc
