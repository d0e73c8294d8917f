#pragma once

#include <cstdio>

#include "runtime/api_guard.h"

namespace foothill::ascendc {

// Tiling functions have no error text to ask for, so they print why they fail.
inline bool Succeeds(const char* call, FunctionRef<void()> body) {
  if (Guard(call, body) == ACL_SUCCESS) return true;
  std::fprintf(stderr, "foothill: error: %s\n", RecentErrorMessage());
  return false;
}

}  // namespace foothill::ascendc
