#pragma once

namespace foothill {

// Called once the process holds a handle or memory. In strict mode it will list, as it exits, those that it
// has not released.
void WatchForLeaks();

}  // namespace foothill
