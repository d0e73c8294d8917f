// The CPU debug route: allocate GM with GmAlloc and run a kernel with ICPU_RUN_KF.
#pragma once

#include <cstdio>

#include "detail/launch.h"
#include "kernel_tiling/kernel_tiling.h"
#include "securec.h"

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

namespace AscendC {

#pragma GCC visibility push(default)
// Zeroed memory that the checker knows the bounds of. Null, with a message, if there is not enough.
void* GmAlloc(size_t bytes);
void GmFree(void* pointer);
#pragma GCC visibility pop

// The kind of core is found from the kernel, as it is on the card.
inline void SetKernelMode(KernelMode) {}

}  // namespace AscendC

// NOLINTBEGIN(bugprone-macro-parentheses): parentheses round `kernel` would not survive a template's name.
#define FOOTHILL_RUN_KERNEL(route, name, kernel, ...)                       \
  ::foothill::ascendc::MakeLauncher(                                        \
      name, ::foothill::ascendc::Route::route, 0,                           \
      [&](auto foothill_finder) -> decltype(foothill_finder.Find(kernel)) { \
        return foothill_finder.Find(kernel);                                \
      },                                                                    \
      [&](auto... foothill_arguments) { kernel(foothill_arguments...); })   \
      .Run(__VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

// ICPU_RUN_KF(kernel, blockDim, arguments...) returns when every block has finished. If the kernel breaks a
// rule it prints why and ends the process with status 1.
#define ICPU_RUN_KF(kernel, ...) \
  static_cast<void>(FOOTHILL_RUN_KERNEL(kCpuDebug, #kernel, kernel, __VA_ARGS__))

// The same for tests: gives 0, or an ACL error code whose text is in aclGetRecentErrMsg().
#define FOOTHILL_TRY_RUN_KF(kernel, ...) FOOTHILL_RUN_KERNEL(kTry, #kernel, kernel, __VA_ARGS__)

// Sets what TILING_KEY_IS sees in this thread's later launches.
#define ICPU_SET_TILING_KEY(key) ::foothill::ascendc::SetTilingKey(key)
