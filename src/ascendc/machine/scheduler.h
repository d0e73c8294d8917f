#pragma once

#include "ascendc/machine/core.h"

namespace foothill::ascendc {

// Runs every block of a launch. Throws the failure of the lowest failing core, or a deadlock's description.
void RunBlocks(const LaunchInfo& launch);

}  // namespace foothill::ascendc
