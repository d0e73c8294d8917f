// The sources that are made from an operator's definition.
#pragma once

#include <string>
#include <vector>

#include "definitions.h"

namespace foothill::tools {

struct KernelBuild {
  std::string entry;    // its symbol
  std::string types;    // as in "half, float"
  std::string prelude;  // what comes before the kernel's source
};

struct Generated {
  std::string file_stem;  // as in "aclnn_add_custom"
  std::string header;
  std::string source;
  Words kernel_parameters;
  std::vector<KernelBuild> builds;
};

Generated Generate(const ProjectSpec& project, const OperatorSpec& op, bool is_inner);

}  // namespace foothill::tools
