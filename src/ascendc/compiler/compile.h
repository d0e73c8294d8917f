#pragma once

#include "rewriter.h"
#include "system.h"

namespace foothill::tools {

// Runs a compile command on rewritten sources. Launch headers go to `headers`, unless that is empty.
bool Compile(const Words& command, const fs::path& headers, rewriter::Options options);

}  // namespace foothill::tools
