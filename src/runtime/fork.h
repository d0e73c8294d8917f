// A forked child inherits streams without the threads that serve them, so it cannot use a device if its
// parent had. Whatever needs no device works in any child.
#pragma once

namespace foothill {

// Called as the process starts to use a device. Fails in a child that may not.
void ClaimDevices();

bool DevicesBelongToParent();
void RequireOwnDevices();

}  // namespace foothill
