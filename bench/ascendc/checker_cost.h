#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>

// Launches with the checker on and off by turns, and reports the least time of each, and their ratio.
template <class Launch>
void TimeWithCheckerOnAndOff(benchmark::State& state, const Launch& launch) {
  const auto milliseconds = [&](const char* level) {
    setenv("FOOTHILL_ASCENDC_CHECK", level, 1);
    const auto start = std::chrono::steady_clock::now();
    launch();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  };
  double on = 1e9, off = 1e9;
  while (state.KeepRunning()) {
    off = std::min(off, milliseconds("off"));
    on = std::min(on, milliseconds("on"));
  }
  unsetenv("FOOTHILL_ASCENDC_CHECK");
  state.counters = {{"on_ms", on}, {"off_ms", off}, {"ratio", on / off}};
}
