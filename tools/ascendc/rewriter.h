#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace foothill::rewriter {

struct LaunchHeader {
  std::string file_name;
  std::string text;
};

struct Rewritten {
  std::string source;
  std::vector<LaunchHeader> headers;
};

// Turns a preprocessed source, in which `__global__` was left standing, into C++ with the same line numbers.
// Each `kernel<<<...>>>(...)` becomes a call, and each kernel that is neither a template, overloaded nor
// local to the file gains an aclrtlaunch_ function and a header for it, and loses C linkage if the C library
// has its name. `workspace_from_end` is as in LaunchConfig. Throws std::runtime_error, with the file and
// line, for a malformed launch.
Rewritten Rewrite(std::string_view source, int workspace_from_end = 0);

}  // namespace foothill::rewriter
