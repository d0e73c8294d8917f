// The pipes of a core, by their pipe_t numbers.
#pragma once

#include <array>

#include "ascendc/detail/enums.h"

namespace foothill::ascendc {

constexpr const char* NameOfPipe(int pipe) {
  constexpr std::array kNames = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX", "ALL"};
  return kNames[pipe];
}

constexpr bool HasPipe(bool is_cube, pipe_t pipe) {
  return is_cube ? pipe != PIPE_V : pipe != PIPE_M && pipe != PIPE_MTE1 && pipe != PIPE_FIX;
}

}  // namespace foothill::ascendc
