// Host memory for results. Large blocks are recycled, because faulting in fresh pages takes longer than
// any of Foothill's operators takes to fill them.
#pragma once

#include <c10/core/Allocator.h>

namespace foothill::bridge {

c10::Allocator& HostBlocks();

// Returns the blocks that wait for reuse to the system.
void ReleaseIdleBlocks();

}  // namespace foothill::bridge
