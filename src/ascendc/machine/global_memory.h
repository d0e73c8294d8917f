// The allocations that kernels may reach: GmAlloc's, aclrtMalloc's and declared ones.
#pragma once

#include <optional>

#include "ascendc/detail/handles.h"

namespace foothill::ascendc {

struct GlobalBlock {
  AddressRange range;       // The bytes that were asked for.
  uintptr_t tolerated_end;  // The end of the padding that the card would have added.
  const char* origin;
  bool freed;
  bool has_padding = true;  // If not, those addresses belong to something else.
};

// The allocation that holds the address, or whose padding does.
std::optional<GlobalBlock> FindGlobalBlock(uintptr_t address);

}  // namespace foothill::ascendc
