#include "ascendc/machine/launch_info.h"

#include <cstdlib>
#include <string_view>

#include "acl/acl.h"
#include "ascendc/machine/global_memory.h"
#include "core/error.h"
#include "runtime/device.h"
#include "runtime/diagnostics/settings.h"

namespace foothill::ascendc {
namespace {

CheckLevel CheckLevelFromEnvironment() {
  const char* setting = std::getenv("FOOTHILL_ASCENDC_CHECK");
  const std::string_view level = setting != nullptr && *setting != 0 ? setting
                                 : Diagnostics::Get().strict         ? "strict"
                                                                     : "on";
  if (level == "off") return CheckLevel::kOff;
  if (level == "strict") return CheckLevel::kStrict;
  Check(level == "on", ACL_ERROR_INVALID_PARAM, "FOOTHILL_ASCENDC_CHECK is \"", level,
        "\", but must be on, off or strict");
  return CheckLevel::kOn;
}

}  // namespace

void CheckBlockCount(const LaunchInfo& launch) {
  Check(launch.block_count >= 1 && launch.block_count <= kMostBlocks, ACL_ERROR_RT_PARAM_INVALID, "kernel ",
        launch.kernel_name, ": blockDim is ", launch.block_count, ", but must be from 1 to ", kMostBlocks);
}

LaunchInfo DescribeLaunch(const char* kernel_name, int64_t block_count, uint64_t tiling_key) {
  return {kernel_name,
          {},
          block_count,
          tiling_key,
          CheckLevelFromEnvironment(),
          KernelScope::ContextOfThisThread()};
}

void BindKernel(LaunchInfo& launch, const BoundKernel& kernel) {
  launch.kernel = kernel;
  launch.kernel.pointers = nullptr;  // They are on the caller's stack.
  bool any_device = false;
  bool any_host = false;
  for (int i = 0; i < kernel.argument_count; ++i) {
    const auto address = reinterpret_cast<uintptr_t>(kernel.pointers[i]);
    launch.argument_addresses.push_back(address);
    if (address == 0) continue;
    const std::optional<GlobalBlock> block = FindGlobalBlock(address);
    (block ? any_device : any_host) = true;
    if (block && !block->freed) launch.argument_allocations.push_back(block->range);
  }
  launch.only_device_memory = any_device && !any_host;
}

}  // namespace foothill::ascendc
