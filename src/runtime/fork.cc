#include "runtime/fork.h"

#include <pthread.h>

#include <atomic>

#include "core/error.h"

namespace foothill {
namespace {

std::atomic<bool> claimed = false;
bool claimed_by_parent = false;

[[maybe_unused]] const int kForkWatched =
    pthread_atfork(nullptr, nullptr, [] { claimed_by_parent = claimed; });

}  // namespace

void ClaimDevices() {
  RequireOwnDevices();
  claimed = true;
}

bool DevicesBelongToParent() { return claimed_by_parent; }

void RequireOwnDevices() {
  Check(!claimed_by_parent, ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
        "this process was forked from one that was already using a device; fork before the first use, "
        "or start the child with exec (in Python, the \"spawn\" start method)");
}

}  // namespace foothill
