// The layouts of attention. B is the batch, S the tokens, N the heads and D their width. H is N times D, and
// T the tokens of all sequences.
#pragma once

#include <string_view>

#include "plan/planner.h"

namespace foothill {

inline bool JoinsSequences(std::string_view letters) { return letters.find('T') != std::string_view::npos; }

// `source` is the argument that gives the number of heads.
Tensor AsBnsd(const Tensor& tensor, std::string_view letters, int64_t heads, const char* source);

// The shape that a [B, N, S, D] tensor has in a layout.
Dims ShapeIn(std::string_view letters, const Dims& bnsd);

}  // namespace foothill
