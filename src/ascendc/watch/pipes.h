// The pipes of a core, by their pipe_t numbers, and what each knows to have finished.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "ascendc/detail/enums.h"

namespace foothill::ascendc {

constexpr int kPipes = PIPE_ALL;

constexpr const char* NameOfPipe(int pipe) {
  constexpr std::array kNames = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX", "ALL"};
  return kNames[pipe];
}

constexpr bool HasPipe(bool is_cube, pipe_t pipe) {
  return is_cube ? pipe != PIPE_V : pipe != PIPE_M && pipe != PIPE_MTE1 && pipe != PIPE_FIX;
}

// A core numbers its calls. For each pipe, this has the number up to which that pipe's calls have finished.
struct Clock {
  void Merge(const Clock& other) {
    for (int pipe = 0; pipe < kPipes; ++pipe) finished[pipe] = std::max(finished[pipe], other.finished[pipe]);
  }

  std::array<int64_t, kPipes> finished = {};
};

}  // namespace foothill::ascendc
