// The function through which an operator project's library calls one build of a kernel.
#pragma once

#include <string>
#include <vector>

#include "source.h"

namespace foothill::rewriter {

struct OperatorKernel {
  std::string file;
  std::string name;
  std::vector<std::string> parameters;  // The names of those that it must have.
  std::string entry;                    // The symbol of a KernelEntry.
};

// Throws, with the file and line, if the source has no such kernel.
void AddOperatorEntry(Source& source, const OperatorKernel& kernel);

}  // namespace foothill::rewriter
