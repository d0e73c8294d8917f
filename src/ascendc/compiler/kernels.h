// The `__global__` functions of a source.
#pragma once

#include <vector>

#include "source.h"

namespace foothill::rewriter {

// Positions are those of tokens.
struct Kernel {
  int64_t start;
  int64_t marker;    // `__global__`
  int64_t open;      // The parenthesis after its name.
  int64_t body;      // Its opening brace.
  int64_t body_end;  // Negative for a declaration.
  bool is_template;
  bool is_local;       // static, or in an unnamed namespace
  bool is_in_c_block;  // extern "C" { ... }
};

std::vector<Kernel> FindKernels(const Source& source);

}  // namespace foothill::rewriter
