#include "ascendc/detail/launch.h"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string_view>

#include "ascendc/machine/checker.h"
#include "ascendc/machine/global_memory.h"
#include "ascendc/machine/scheduler.h"
#include "runtime/accelerator.h"
#include "runtime/api_guard.h"
#include "runtime/device.h"
#include "runtime/diagnostics/settings.h"
#include "runtime/stream_registry.h"

namespace foothill::ascendc {
namespace {

constexpr int64_t kMostBlocks = 65535;

thread_local uint64_t next_tiling_key = 0;

const char* NameOf(Route route) {
  if (route == Route::kStub) return "ACLRT_LAUNCH_KERNEL";
  return route == Route::kChevrons ? "<<<...>>>" : "ICPU_RUN_KF";
}

CheckLevel CheckLevelFromEnvironment() {
  const char* setting = std::getenv("FOOTHILL_ASCENDC_CHECK");
  const std::string_view level = setting != nullptr && *setting != 0 ? setting : "on";
  if (level == "off") return CheckLevel::kOff;
  if (level == "strict") return CheckLevel::kStrict;
  Check(level == "on", ACL_ERROR_INVALID_PARAM, "FOOTHILL_ASCENDC_CHECK is \"", level,
        "\", but must be on, off or strict");
  return CheckLevel::kOn;
}

void CheckBlockCount(const LaunchInfo& launch) {
  Check(launch.block_count >= 1 && launch.block_count <= kMostBlocks, ACL_ERROR_RT_PARAM_INVALID, "kernel ",
        launch.kernel_name, ": blockDim is ", launch.block_count, ", but must be from 1 to ", kMostBlocks);
}

void FindArgumentAllocations(LaunchInfo& launch) {
  bool any_device = false;
  bool any_host = false;
  for (int i = 0; i < launch.kernel.argument_count; ++i) {
    const auto address = reinterpret_cast<uintptr_t>(launch.kernel.pointers[i]);
    launch.argument_addresses.push_back(address);
    if (address == 0) continue;
    const std::optional<GlobalBlock> block = FindGlobalBlock(address);
    (block ? any_device : any_host) = true;
    if (block && !block->freed) launch.argument_allocations.push_back(block->range);
  }
  launch.only_device_memory = any_device && !any_host;
}

// A kernel with no pointer argument may have its addresses in a struct, and GmAlloc's memory is not pinned.
bool MayWriteOrdinaryMemory(const LaunchInfo& launch) {
  const auto& allocations = launch.argument_allocations;
  return !launch.only_device_memory ||
         std::any_of(allocations.begin(), allocations.end(), [](AddressRange range) {
           return !FindBlock(reinterpret_cast<const void*>(range.begin));
         });
}

// For the log and the trace. Which bytes a kernel will touch is not known, so strict mode is told of none.
std::shared_ptr<TaskDetails> DetailsOf(const LaunchConfig& config) {
  if (!Diagnostics::Get().observes_tasks()) return nullptr;
  return std::make_shared<TaskDetails>(
      TaskDetails{Concat("blockDim ", config.block_dim), config.kernel_name});
}

// Leaves the exception being handled for the next synchronisation: of the stream if that is a valid one, or
// else of the device.
void RememberForNextWait(aclrtStream handle) {
  for (aclrtStream candidate : {handle, aclrtStream{}}) {
    std::shared_ptr<Stream> stream;
    try {
      stream = FindStream(candidate);
    } catch (const Error&) {
      continue;
    }
    return stream->failures()->RememberCurrentError(nullptr);
  }
}

// Most hosts ignore what a launch returns, and <<<...>>> has no result, so failures are printed as well.
uint32_t Reported(const LaunchConfig& config, FunctionRef<void()> body) {
  const Route route = config.route;
  const int32_t status = Guard(NameOf(route), [&] {
    try {
      body();
    } catch (...) {
      const bool kernel_ran = CurrentError().code() == ACL_ERROR_RT_VECTOR_CORE_EXCEPTION;
      if (route == Route::kChevrons || (route == Route::kStub && kernel_ran))
        RememberForNextWait(config.stream);
      throw;
    }
  });
  if (status == ACL_SUCCESS) return status;
  if (route == Route::kCpuDebug) ExitWithError(RecentErrorMessage());
  if (route != Route::kTry) PrintError(RecentErrorMessage());
  return status;
}

}  // namespace

void SetTilingKey(uint64_t key) { next_tiling_key = key; }

uint32_t RefuseArgument(const LaunchConfig& config, int position) {
  return Reported(config, [&] {
    Fail(ACL_ERROR_RT_PARAM_INVALID, "kernel ", config.kernel_name, ": argument ", position,
         " is passed by value, but was given a null pointer or a value of another type");
  });
}

uint32_t Launch(const LaunchConfig& config, const BoundKernel& kernel) {
  std::unique_ptr<void, void (*)(void*)> closure(kernel.closure, kernel.destroy);
  return Reported(config, [&] {
    Check(Core::Current() == nullptr, ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "kernel ", config.kernel_name,
          " was launched from inside another kernel");
    RequireCpuDevice("an Ascend C kernel");
    LaunchInfo launch{config.kernel_name,
                      kernel,
                      config.block_dim,
                      next_tiling_key,
                      CheckLevelFromEnvironment(),
                      KernelScope::ContextOfThisThread()};
    FindArgumentAllocations(launch);
    if (config.workspace_from_end > 0 && config.workspace_from_end <= kernel.argument_count) {
      launch.workspace = static_cast<uint8_t*>(
          const_cast<void*>(kernel.pointers[kernel.argument_count - config.workspace_from_end]));
    }
    launch.kernel.pointers = nullptr;  // They are on the caller's stack.
    if (config.route != Route::kChevrons) CheckBlockCount(launch);
    if (config.route == Route::kCpuDebug || config.route == Route::kTry) return RunBlocks(launch);

    const std::shared_ptr<Stream> stream = ResolveStream(config.stream);
    const bool writes_ordinary_memory = MayWriteOrdinaryMemory(launch);
    auto work = [launch = std::move(launch), owner = std::shared_ptr<void>(std::move(closure)),
                 prints = stream->is_asynchronous() && !Diagnostics::Get().blocking] {
      try {
        CheckBlockCount(launch);
        RunBlocks(launch);
      } catch (const Error& error) {
        if (prints) PrintError(error.what());
        throw;
      }
    };
    stream->Enqueue({.call = NameOf(config.route),
                     .work = std::move(work),
                     .writes_ordinary_memory = writes_ordinary_memory,
                     .details = DetailsOf(config)});
  });
}

}  // namespace foothill::ascendc
