// Exact tests for shared bytes, so that interleaved views of one buffer are not mistaken for overlapping
// ones. The question is NP-hard in general. A search that runs out of steps, which takes contrived strides,
// answers no.
#pragma once

#include <cstdint>

#include "core/layout.h"

namespace foothill {

struct PlacedView {
  uintptr_t address;  // of the first element
  int64_t element_size;
  const Layout* layout;
};

// Of a view that has elements.
uintptr_t FirstByte(const PlacedView& view);
uintptr_t LastByte(const PlacedView& view);

bool OverlapsItself(const Layout& layout);

bool Overlap(const PlacedView& first, const PlacedView& second);

// Whether the two visit the same bytes in the same order.
bool SameElements(const PlacedView& first, const PlacedView& second);

}  // namespace foothill
