// Two uses of `if constexpr` that operators' kernels make, and host compilers reject.
#pragma once

#include "source.h"

namespace foothill::rewriter {

// A test of the tiling key becomes a plain `if`, because one build serves every key. Where the condition only
// compares element types, as with DTYPE_X, the branch not taken is emptied: it may be ill-typed for this one.
void SettleBranches(Source& source);

}  // namespace foothill::rewriter
