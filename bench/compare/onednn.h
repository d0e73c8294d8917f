#pragma once

#include <functional>
#include <string>

#include "support/case.h"

namespace foothill::bench {

// oneDNN's way to compute the case's outputs, in place of Foothill's. Empty where it has none.
std::function<void()> OneDnnPeer(const std::string& op, test::Case& call);

// Empty in a build without oneDNN.
std::string OneDnnVersion();

}  // namespace foothill::bench
