// What an Atlas A2 refuses, though a CPU can do it.
#pragma once

#include <optional>
#include <string>

#include "strict/call.h"

namespace foothill::bridge {

// Upstream's lists of types lag behind the card, so what only they rule out gets a warning.
enum class Certainty { kKnown, kDocumented };

struct Finding {
  std::string message;
  Certainty certainty = Certainty::kKnown;
};

std::optional<Finding> FindRestriction(const Call& call);
std::optional<Finding> FindCollectiveRestriction(const Call& call);

}  // namespace foothill::bridge
