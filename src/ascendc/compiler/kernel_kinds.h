// What the card's compiler does for a kernel's two kinds of core.
#pragma once

#include "kernels.h"

namespace foothill::rewriter {

// Repeats what the body says of its kind at its start, where it is seen before any core acts.
void HoistKind(Source& source, const Kernel& kernel);

// A source that is preprocessed once for each kind of core.
struct Sides {
  std::string vector;
  std::string cube;
};
constexpr const char* kCubeEntryPrefix = "foothill_cube_entry_";

// Gives each kernel of the cube side an entry, to which the vector side's kernel sends cube cores. `tag`
// keeps these apart from those of other sources.
Sides JoinSides(const Sides& sides, std::string_view tag);

}  // namespace foothill::rewriter
