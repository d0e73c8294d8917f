#pragma once

#include "project.h"

namespace foothill::tools {

// Compiles the host code, runs its definitions, and from those builds the kernels and libcust_opapi.so. Gives
// the installer that holds the result.
fs::path BuildPackage(const Project& project);

}  // namespace foothill::tools
