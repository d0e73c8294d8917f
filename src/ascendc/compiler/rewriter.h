#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "operator_entry.h"

namespace foothill::rewriter {

struct LaunchHeader {
  std::string file_name;
  std::string text;
};

struct Options {
  int workspace_from_end = 0;  // As in LaunchConfig.
  bool is_binary = false;      // Kernels also get the entry that aclrtBinaryGetFunction looks for.
  std::optional<OperatorKernel> operator_kernel;  // Then it gets its entry, and no kernel a launch function.
};

struct Rewritten {
  std::string source;
  std::vector<LaunchHeader> headers;
};

// Turns a preprocessed source, in which `__global__` was left standing, into C++ with the same line numbers.
// Each `kernel<<<...>>>(...)` becomes a call, and each kernel that is neither a template, overloaded nor
// local to the file gains an aclrtlaunch_ function and a header for it, and loses C linkage if the C library
// has its name. Throws std::runtime_error, with the file and
// line, for a malformed launch.
Rewritten Rewrite(std::string_view source, const Options& options = {});

}  // namespace foothill::rewriter
