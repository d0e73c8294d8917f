// The operators that a project's host code defines.
#pragma once

#include <vector>

#include "ascendc/detail/operator_abi.h"
#include "system.h"

namespace foothill::tools {

using ascendc::OperandSpec;
using ascendc::OperatorSpec;
using ascendc::ProjectSpec;

// Runs the definitions in the library, and checks them. `origin` is where its sources lie, for messages.
const ProjectSpec& LoadDefinitions(const fs::path& library, const std::string& origin);

// Inputs, and then outputs.
std::vector<OperandSpec> OperandsOf(const OperatorSpec& op);

}  // namespace foothill::tools
