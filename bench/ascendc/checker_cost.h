#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "acl/acl.h"
#include "ascendc/kernel_operator.h"
#include "runtime/diagnostics/settings.h"

// What foothill-ascendc makes of kernel<<<blocks, nullptr, nullptr>>>(). Strict mode does not follow the GM
// of a launch by ICPU_RUN_KF.
template <class Kernel>
void LaunchOnNullStream(const Kernel& kernel, int blocks) {
  namespace engine = foothill::ascendc;
  static const aclError kDeviceStatus = aclrtSetDevice(0);
  if (kDeviceStatus != ACL_SUCCESS ||
      engine::Bind({"kernel", engine::Route::kChevrons, blocks, nullptr}, kernel) != ACL_SUCCESS)
    std::abort();
}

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
    on = std::min(on, milliseconds(foothill::Diagnostics::Get().strict ? "strict" : "on"));
  }
  unsetenv("FOOTHILL_ASCENDC_CHECK");
  state.counters = {{"on_ms", on}, {"off_ms", off}, {"ratio", on / off}};
}
