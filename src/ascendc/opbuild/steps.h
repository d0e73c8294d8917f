// Commands that Ninja runs side by side, and only when what they read has changed.
#pragma once

#include <string>
#include <vector>

#include "system.h"

namespace foothill::tools {

// Outputs and inputs are plain names, relative to the folder of the steps.
struct Step {
  std::string output;
  Words inputs;
  std::vector<Words> commands;
  std::string doing;                // for the progress line
  std::string failure;              // printed after the commands' own messages
  bool lists_dependencies = false;  // in `output`.d
};

// Progress goes to standard error.
bool RunSteps(const fs::path& folder, const std::vector<Step>& steps);

}  // namespace foothill::tools
